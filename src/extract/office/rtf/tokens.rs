//! Splits RTF into its braces, control words and bytes.

pub enum Token<'a> {
    Open,
    Close,
    Word(&'a str, Option<i64>),
    /// `\*` and the word after it, which begins a group that a reader may pass over.
    Starred(&'a str),
    Byte(u8),
    Binary(&'a [u8]),
}

pub struct Tokens<'a>(pub &'a [u8]);

impl<'a> Tokens<'a> {
    fn split_off(&mut self, most: usize, test: impl Fn(&u8) -> bool) -> &'a str {
        let length = self.0.iter().take(most).take_while(|byte| test(byte)).count();
        self.0.split_off(..length).and_then(|taken| std::str::from_utf8(taken).ok()).unwrap_or_default()
    }

    fn control(&mut self) -> Option<Token<'a>> {
        let word = self.split_off(32, u8::is_ascii_alphabetic);
        if word.is_empty() {
            return Some(match *self.0.split_off_first()? {
                b'\'' => Token::Byte(u8::from_str_radix(self.split_off(2, u8::is_ascii_hexdigit), 16).ok()?),
                b'*' => {
                    let mut ahead = Tokens(self.0.trim_ascii_start().get(1..)?);
                    Token::Starred(ahead.split_off(32, u8::is_ascii_alphabetic))
                }
                b'~' => Token::Byte(b' '),
                b'_' => Token::Byte(b'-'),
                b'\r' | b'\n' => Token::Word("par", None),
                literal @ (b'\\' | b'{' | b'}') => Token::Byte(literal),
                _ => return None,
            });
        }
        let is_negative = matches!(self.0, [b'-', b'0'..=b'9', ..]);
        self.split_off(usize::from(is_negative), |_| true);
        let number = self
            .split_off(10, u8::is_ascii_digit)
            .parse::<i64>()
            .ok()
            .map(|it| if is_negative { -it } else { it });
        self.split_off(1, |&byte| byte == b' ');
        Some(match word {
            "bin" => Token::Binary(self.0.split_off(..(number?.max(0) as usize).min(self.0.len()))?),
            _ => Token::Word(word, number),
        })
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let token = match *self.0.split_off_first()? {
                b'{' => Some(Token::Open),
                b'}' => Some(Token::Close),
                b'\\' => self.control(),
                b'\r' | b'\n' | 0 => None,
                byte => Some(Token::Byte(byte)),
            };
            if token.is_some() {
                return token;
            }
        }
    }
}
