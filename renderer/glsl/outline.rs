//! What a file declares outside its functions, and what each of those declarations refers to.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::tokens::{self, Token};
use super::uniform::{KINDS, Kind, Uniform};
use super::{FUNCTIONS, Function, MARK};

/// A fault is a line, counted from 0, and a cause.
type Read<T> = Result<T, (usize, String)>;

const MOST_UNIFORMS: usize = 256;
const PRECISIONS: [&str; 3] = ["lowp", "mediump", "highp"];

/// What GLSL has, and these functions cannot: they run in several stages, and on devices without doubles.
pub fn refuse_foreign_words(tokens: &[Token]) -> Read<()> {
    for (index, &Token { text, line, depth, .. }) in tokens.iter().enumerate() {
        let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        let is_sized = |stem: &str| text.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['1', '2', '3', '4']));
        let is_number = text.starts_with(|letter: char| letter.is_ascii_digit());
        let hint = match text {
            "main" if depth == 0 => "define 'surface', 'opacity' or 'offset'",
            "discard" => "return 0 from 'opacity'",
            "layout" | "buffer" | "shared" => "declare plain uniforms, as in 'uniform float speed = 1.0;'",
            "in" | "out" | "varying" | "attribute" if depth == 0 => "read the point, and write the result",
            "fwidth" | "dFdx" | "dFdy" => "use the steps that the point has",
            _ if starts(&["gl_"]) => "read the point",
            _ if text == "double" || is_sized("dvec") || is_sized("dmat") => "use floats",
            _ if is_number && (text.ends_with("lf") || text.ends_with("LF")) => "use floats",
            _ if index > 0
                && tokens[index - 1].text == "uniform"
                && (text.contains("sampler") || text.contains("image")) =>
            {
                "declare a gw_color_map, gw_data_map, gw_normal_map or gw_value_map"
            }
            _ => continue,
        };
        return Err((line, format!("a material's shader has no '{text}'; {hint}")));
    }
    Ok(())
}

/// Of code that compiles.
pub struct Outline<'a> {
    tokens: &'a [Token<'a>],
    /// For each global name, the tokens that declare it. Overloads have several.
    globals: HashMap<&'a str, Vec<Range<usize>>>,
    uniforms: Vec<Uniform>,
    /// By the index of a token, what stands for it.
    replacements: HashMap<usize, String>,
    /// The `FUNCTION_` bits of those that have a body.
    pub defined: u32,
}

impl<'a> Outline<'a> {
    pub fn read(tokens: &'a [Token<'a>]) -> Read<Self> {
        let (globals, uniforms, replacements) = Default::default();
        let mut outline = Self { tokens, globals, uniforms, replacements, defined: 0 };
        let (mut outer, mut is_function) = (Vec::new(), false);
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.depth == 0) {
            is_function |= token.text == "(" && !outer.iter().any(|&index: &usize| tokens[index].text == "=");
            outer.push(index);
            if token.text == ";" || (token.text == "}" && is_function) {
                outline.declare(&std::mem::take(&mut outer), std::mem::take(&mut is_function))?;
            }
        }
        Ok(outline)
    }

    /// `outer` are the indices of a declaration's tokens that lie in no brackets.
    fn declare(&mut self, outer: &[usize], is_function: bool) -> Read<()> {
        let (tokens, whole) = (self.tokens, outer[0]..outer[outer.len() - 1] + 1);
        let text = |index: &usize| tokens[*index].text;
        let name_before = |part: &[usize], sign: &str| {
            part.iter().take_while(|index| text(index) != sign).copied().filter(|&index| tokens[index].is_name()).last()
        };
        let parts = outer[..outer.len() - 1].split(|index| text(index) == ",");
        let mut names = Vec::new();
        if outer.iter().any(|index| text(index) == "struct") {
            names.extend(name_before(outer, "{").filter(|index| text(index) != "struct"));
        }
        match Vec::from_iter(outer.iter().map(text))[..] {
            [";"] | ["struct", _, "{", "}", ";"] => {}
            // It would hold for our code after it, too.
            ["precision", ..] => self.replacements.extend(whole.clone().map(|index| (index, String::new()))),
            _ if is_function => {
                let name = name_before(outer, "(").unwrap_or(outer[0]);
                let function = FUNCTIONS.iter().find(|function| function.name == text(&name));
                function.map_or(Ok(()), |function| self.declare_function(function, &tokens[whole.clone()]))?;
                names.push(name);
            }
            ref words if words.contains(&"uniform") => {
                for part in parts {
                    let name = name_before(part, "=").unwrap_or(outer[0]);
                    self.declare_uniform(outer, part, name)?;
                    self.globals.entry(text(&name)).or_default().push(name..name + 1);
                }
                return Ok(());
            }
            ref words if words.contains(&"const") => names.extend(parts.filter_map(|part| name_before(part, "="))),
            // It would keep its value from one pixel to some other.
            _ => {
                return Err((
                    tokens[outer[0]].line,
                    "a variable outside the functions must be const or uniform".into(),
                ));
            }
        }
        names.iter().for_each(|name| self.globals.entry(text(name)).or_default().push(whole.clone()));
        names.into_iter().try_for_each(|name| refuse_reserved(tokens[name]))
    }

    fn declare_function(&mut self, function: &Function, tokens: &[Token]) -> Read<()> {
        let head = tokens.iter().map(|token| token.text).take_while(|text| !["{", ";"].contains(text));
        let mut words =
            Vec::from_iter(head.filter(|text| !PRECISIONS.contains(text) && !["in", "const"].contains(text)));
        // The arguments may have any names, or none.
        words.dedup_by(|next, kept| {
            ["gw_point", "gw_surface", "float", "vec3"].contains(kept) && ![",", ")", "[", function.name].contains(next)
        });
        let Function { name, result, takes: [kind, _], .. } = function;
        let (found, wanted) = (words.join(" "), format!("{result} {name} ( gw_point , {kind} )"));
        if found.replace(&format!(" {name} )"), " )").replace(&format!(" {name} ,"), " ,") != wanted {
            return Err((tokens[0].line, format!("'{name}' must be declared as '{}'", function.signature(""))));
        }
        self.defined |= if tokens[tokens.len() - 1].text == "}" { function.bit } else { 0 };
        Ok(())
    }

    /// Makes a variable of it, and a constant of its default. `part` is the one of `outer` that has its `name`.
    fn declare_uniform(&mut self, outer: &[usize], part: &[usize], name: usize) -> Read<()> {
        let (tokens, Token { text, line, .. }) = (self.tokens, self.tokens[name]);
        refuse_reserved(tokens[name])?;
        let is_qualifier =
            |index: &usize| PRECISIONS.contains(&tokens[*index].text) || tokens[*index].text == "uniform";
        let head = outer.iter().take_while(|index| is_qualifier(index)).count();
        let is_array =
            part.iter().map(|&index| tokens[index].text).take_while(|text| *text != "=").any(|text| text == "[");
        let kind = KINDS.iter().find(|(name, _)| *name == tokens[outer[head]].text).filter(|_| !is_array);
        let Some(&(spelled, kind)) = kind else {
            return Err((line, format!("a uniform must be one {}", KINDS.map(|(name, _)| name).join(", "))));
        };
        let has_default = tokens[name + 1].text == "=";
        if has_default && matches!(kind, Kind::Map(_) | Kind::Runtime) {
            return Err((line, "a map cannot have a default; the material gives it its image".into()));
        }
        if self.uniforms.len() == MOST_UNIFORMS {
            return Err((line, format!("a shader can have at most {MOST_UNIFORMS} uniforms")));
        }
        let default = if has_default { format!("; const {spelled} {MARK}gw_default_{text}") } else { String::new() };
        self.replacements.extend(outer[..=head].iter().map(|&index| (index, String::new())));
        self.replacements.insert(name, format!("{spelled} {MARK}{text}{default}"));
        self.replacements.insert(part[part.len() - 1] + 1, ";".into());
        self.uniforms.push(Uniform { name: text.into(), kind, has_default, readers: 0 });
        Ok(())
    }

    pub fn uniforms(&self) -> Vec<Uniform> {
        let reached = self.reached();
        let readers = |name: &str| reached.iter().filter(|(_, names)| names.contains(name)).map(|(bit, _)| bit).sum();
        Vec::from_iter(self.uniforms.iter().map(|it| Uniform { readers: readers(&it.name), ..it.clone() }))
    }

    /// The `FUNCTION_` bits of those that have any of these names in them, or in what they call.
    pub fn functions_that_reach(&self, wanted: &[&str]) -> u32 {
        self.reached()
            .iter()
            .filter(|(_, names)| wanted.iter().any(|name| names.contains(name)))
            .map(|(bit, _)| bit)
            .sum()
    }

    fn reached(&self) -> Vec<(u32, HashSet<&'a str>)> {
        let from = |function: &Function| {
            let (mut reached, mut waiting) = (HashSet::new(), vec![function.name]);
            while let Some(name) = waiting.pop() {
                let inside = self.globals.get(name).into_iter().flatten().cloned().flatten();
                let names = inside.filter(|&index| !self.follows_dot(index)).map(|index| self.tokens[index].text);
                waiting.extend(names.filter(|name| reached.insert(*name)));
            }
            (function.bit, reached)
        };
        FUNCTIONS.iter().filter(|function| self.defined & function.bit != 0).map(from).collect()
    }

    fn follows_dot(&self, index: usize) -> bool {
        index > 0 && self.tokens[index - 1].text == "."
    }

    /// The indices of the names that structs give their members.
    fn members(&self) -> HashSet<usize> {
        let (tokens, mut members) = (self.tokens, HashSet::new());
        for (start, keyword) in tokens.iter().enumerate().filter(|(_, token)| token.text == "struct") {
            let body = (start..tokens.len()).take_while(|&index| tokens[index].text != "}");
            let is_type = |index: usize| ["{", ";"].contains(&tokens[index - 1].text);
            members.extend(body.filter(|&index| tokens[index].depth == keyword.depth + 1 && !is_type(index)));
        }
        members
    }

    /// The code with a mark before its global names, and before all that start as our types and macros do.
    pub fn marked(&self, code: &str) -> String {
        let members = self.members();
        tokens::rewrite(code, self.tokens, |index, Token { text, .. }| {
            let is_global = self.globals.contains_key(text) && !self.follows_dot(index) && !members.contains(&index);
            let mark =
                if is_global || text.starts_with(|letter: char| letter.is_ascii_uppercase()) { MARK } else { "" };
            self.replacements.get(&index).cloned().unwrap_or_else(|| format!("{mark}{text}"))
        })
    }
}

fn refuse_reserved(Token { text, line, .. }: Token) -> Read<()> {
    match text.starts_with("gw_") {
        true => Err((line, format!("'{text}' starts with 'gw_', and such names are the interface's"))),
        false => Ok(()),
    }
}
