//! Minimal PLY reader (ASCII and binary, either byte order): positions and faces only.
use std::collections::HashMap;

pub struct Soup {
    pub positions: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Ty {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

fn ty(s: &str) -> Result<Ty, String> {
    Ok(match s {
        "char" | "int8" => Ty::I8,
        "uchar" | "uint8" => Ty::U8,
        "short" | "int16" => Ty::I16,
        "ushort" | "uint16" => Ty::U16,
        "int" | "int32" => Ty::I32,
        "uint" | "uint32" => Ty::U32,
        "float" | "float32" => Ty::F32,
        "double" | "float64" => Ty::F64,
        _ => return Err(format!("unknown PLY type {s}")),
    })
}

enum Body<'a> {
    Ascii(std::str::SplitAsciiWhitespace<'a>),
    Binary { rest: &'a [u8], big: bool },
}

impl Body<'_> {
    fn read(&mut self, t: Ty) -> Result<f64, String> {
        match self {
            Body::Ascii(words) => {
                let w = words.next().ok_or("PLY is truncated")?;
                w.parse().map_err(|_| format!("bad number {w}"))
            }
            Body::Binary { rest, big } => {
                macro_rules! take {
                    ($t:ty) => {{
                        let (b, r) = rest.split_first_chunk().ok_or("PLY is truncated")?;
                        *rest = r;
                        (if *big { <$t>::from_be_bytes(*b) } else { <$t>::from_le_bytes(*b) }) as f64
                    }};
                }
                Ok(match t {
                    Ty::I8 => take!(i8),
                    Ty::U8 => take!(u8),
                    Ty::I16 => take!(i16),
                    Ty::U16 => take!(u16),
                    Ty::I32 => take!(i32),
                    Ty::U32 => take!(u32),
                    Ty::F32 => take!(f32),
                    Ty::F64 => take!(f64),
                })
            }
        }
    }
}

pub fn parse(bytes: &[u8]) -> Result<Soup, String> {
    if !bytes.starts_with(b"ply") {
        return Err("not a PLY file".into());
    }
    // (name, count, [(name, list count type, value type)])
    let mut elements: Vec<(&str, usize, Vec<(&str, Option<Ty>, Ty)>)> = Vec::new();
    let (mut format, mut at) = ("", 0);
    loop {
        let n = bytes[at..].iter().position(|&b| b == b'\n').ok_or("no end_header")?;
        let line = std::str::from_utf8(&bytes[at..at + n]).unwrap_or("comment");
        at += n + 1;
        let prop = match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            ["end_header"] => break,
            ["format", f, ..] => {
                format = f;
                continue;
            }
            ["element", name, n] => {
                elements.push((name, n.parse().map_err(|_| "bad element count")?, Vec::new()));
                continue;
            }
            ["property", "list", c, v, name] => (name, Some(ty(c)?), ty(v)?),
            ["property", v, name] => (name, None, ty(v)?),
            _ => continue,
        };
        elements.last_mut().ok_or("property before element")?.2.push(prop);
    }
    let rest = &bytes[at..];
    let mut body = match format {
        "ascii" => Body::Ascii(std::str::from_utf8(rest).map_err(|e| e.to_string())?.split_ascii_whitespace()),
        "binary_little_endian" => Body::Binary { rest, big: false },
        "binary_big_endian" => Body::Binary { rest, big: true },
        f => return Err(format!("unknown PLY format '{f}'")),
    };
    let mut s = Soup { positions: Vec::new(), indices: Vec::new() };
    let mut poly = Vec::new();
    for (element, count, props) in elements.iter().filter(|e| !e.2.is_empty()) {
        for _ in 0..*count {
            let mut p = [0.0; 3];
            for &(name, list, t) in props {
                if let Some(c) = list {
                    poly.clear();
                    for _ in 0..body.read(c)? as usize {
                        poly.push(body.read(t)? as i64 as u32);
                    }
                    if *element == "face" && matches!(name, "vertex_indices" | "vertex_index") {
                        for k in 2..poly.len() {
                            s.indices.extend([poly[0], poly[k - 1], poly[k]]);
                        }
                    }
                } else {
                    let v = body.read(t)? as f32;
                    match name {
                        "x" => p[0] = v,
                        "y" => p[1] = v,
                        "z" => p[2] = v,
                        _ => {}
                    }
                }
            }
            if *element == "vertex" {
                s.positions.push(p);
            }
        }
    }
    if s.indices.is_empty() {
        return Err("PLY has no faces".into());
    }
    if s.indices.iter().any(|&i| i as usize >= s.positions.len()) {
        return Err("PLY face index out of range".into());
    }
    if s.positions.iter().flatten().any(|v| !v.is_finite()) {
        return Err("PLY has a non-finite position".into());
    }
    Ok(s)
}

impl Soup {
    /// Centres the bounding box on the origin and scales its longest side to 1.
    pub fn normalize(&mut self) {
        let (mut lo, mut hi) = ([f32::MAX; 3], [f32::MIN; 3]);
        for p in &self.positions {
            for k in 0..3 {
                lo[k] = lo[k].min(p[k]);
                hi[k] = hi[k].max(p[k]);
            }
        }
        let side = (0..3).map(|k| hi[k] - lo[k]).fold(f32::MIN_POSITIVE, f32::max);
        for p in &mut self.positions {
            for k in 0..3 {
                p[k] = (p[k] - 0.5 * (lo[k] + hi[k])) / side;
            }
        }
    }

    /// Splits every triangle into four at its edge midpoints.
    pub fn subdivide(&mut self) {
        let mut mids = HashMap::with_capacity(self.indices.len() / 2);
        let mut out = Vec::with_capacity(self.indices.len() * 4);
        let pos = &mut self.positions;
        for &[a, b, c] in self.indices.as_chunks().0 {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(i, j)| {
                *mids.entry((i.min(j), i.max(j))).or_insert_with(|| {
                    let (p, q) = (pos[i as usize], pos[j as usize]);
                    pos.push([0, 1, 2].map(|k| 0.5 * (p[k] + q[k])));
                    pos.len() as u32 - 1
                })
            });
            out.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]);
        }
        self.indices = out;
    }
}
