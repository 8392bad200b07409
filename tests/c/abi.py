"""abi.py OLD.h NEW.h: prints C that compiles only if NEW.h keeps all that OLD.h declares.

The old declarations are renamed from gw_ to old_gw_, so that the compiler can compare the two.
"""
import re
import sys
from pathlib import Path

old = re.sub(r"//.*", "", Path(sys.argv[1]).read_text(encoding="utf-8"))
functions = re.findall(r"^(?!typedef)\w[\w *]*\bgw_\w+\([^;]*\);", old, re.MULTILINE)
structs = re.findall(r"typedef struct (\w+) \{(.*?)\n\}", old, re.DOTALL)
assert len(functions) > 100 and len(structs) > 50
held = set(re.findall(r"struct (\w+) \w", "".join(body for _, body in structs)))

facts = [f"(long long)old_{name} == (long long){name}" for name in set(re.findall(r"\bGW_\w+", old)) if "_MAX_" not in name]
for name, body in structs:
    fields = [re.search(r"\(\*(\w+)\)|(\w+)(?:\[\w+\])*$", it.strip()) for it in body.split(";")[:-1]]
    fields = [found[1] or found[2] for found in fields]
    for field in fields:
        facts.append(f"offsetof(old_{name}, {field}) == offsetof({name}, {field})")
        facts.append(f"sizeof ((old_{name} *)0)->{field} == sizeof (({name} *)0)->{field}")
    # Only one that states its size, and lies in no other, can grow.
    facts.append(f"sizeof(old_{name}) {'<=' if fields[0] == 'size' and name not in held else '=='} sizeof({name})")

print(re.sub(r"\b(?=gw_|GW_|GRAINWORK_H)", "old_", old))
print(f'#include "{sys.argv[2]}"')
print(*functions, sep="\n")
print(*(f'_Static_assert({fact}, "a promise");' for fact in facts), sep="\n")
