//! The words and signs of GLSL that has been through the preprocessor.

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// A name, a number, or one sign.
    pub text: &'a str,
    /// Counted from 0.
    pub line: usize,
    /// In bytes.
    start: usize,
    /// How many brackets of any kind are open around it. A bracket is outside itself.
    pub depth: usize,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
    }
}

pub fn split(code: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start, mut line, mut depth) = (Vec::new(), 0, 0, 0_usize);
    while let Some(first) = code[start..].chars().next() {
        let rest = &code[start..];
        let goes_on =
            |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || (letter == '.' && first.is_ascii_digit());
        let text = &rest[..rest.find(|letter| !goes_on(letter)).unwrap_or(rest.len()).max(first.len_utf8())];
        depth = depth.saturating_sub(")]}".contains(first).into());
        tokens.extend((!first.is_whitespace()).then_some(Token { text, line, start, depth }));
        depth += usize::from("([{".contains(first));
        line += usize::from(first == '\n');
        start += text.len();
    }
    tokens
}

/// The code with what `replace` gives for each token and its index. All stay on their lines.
pub fn rewrite<'a>(code: &str, tokens: &[Token<'a>], replace: impl Fn(usize, Token<'a>) -> String) -> String {
    let (mut new, mut done) = (String::new(), 0);
    for (index, &token) in tokens.iter().enumerate() {
        new += &code[done..token.start];
        new += &replace(index, token);
        done = token.start + token.text.len();
    }
    new
}
