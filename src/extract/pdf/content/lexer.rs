//! Splits a content stream into tokens without copying it. Nothing is an error: what makes no sense
//! becomes an operator that nobody knows.

use std::borrow::Cow;

/// No real stream gives an operator this many.
const MOST_OPERANDS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(f32),
    /// As written, without its slash. See `unescape_name`.
    Name(&'a [u8]),
    /// Strings as written, without their brackets. See `Token::string`.
    Literal(&'a [u8]),
    /// A literal with a backslash in it.
    Escaped(&'a [u8]),
    Hex(&'a [u8]),
}

impl<'a> Token<'a> {
    /// The bytes of a string, decoded into `buffer` if they need it.
    #[inline(always)]
    pub fn string<'b>(self, buffer: &'b mut Vec<u8>) -> Option<&'b [u8]>
    where
        'a: 'b,
    {
        buffer.clear();
        match self {
            Self::Literal(written) => return Some(written),
            Self::Escaped(written) => unescape_literal(written, buffer),
            Self::Hex(written) => {
                let mut digits = written.iter().filter_map(|&digit| hex_digit(digit));
                while let Some(high) = digits.next() {
                    buffer.push(high << 4 | digits.next().unwrap_or(0));
                }
            }
            _ => return None,
        }
        Some(buffer)
    }
}

/// The brackets of arrays and dictionaries are skipped, as no operator needs more than their members.
pub struct Lexer<'a> {
    rest: &'a [u8],
}

impl<'a> Lexer<'a> {
    pub fn new(content: &'a [u8]) -> Self {
        Self { rest: content }
    }

    /// Gives the next operator, having put what stands before it in `operands`.
    #[inline(always)]
    pub fn operation(&mut self, operands: &mut Vec<Token<'a>>) -> Option<&'a [u8]> {
        let ends_word = |byte| ENDS_WORD[usize::from(byte)];
        operands.clear();
        loop {
            operands.truncate(MOST_OPERANDS);
            let (&first, after) = self.rest.split_first()?;
            if first.is_ascii_digit() || first == b'.' {
                operands.push(Token::Number(self.size()));
            } else if first == b'(' {
                self.rest = after;
                operands.push(self.literal());
            } else if matches!(first, b'-' | b'+') {
                let is_negative =
                    self.take_until(|byte| !matches!(byte, b'-' | b'+')).iter().any(|&sign| sign != b'+');
                let size = self.size();
                operands.push(Token::Number(if is_negative { -size } else { size }));
            } else if !ends_word(first) {
                match self.take_until(ends_word) {
                    b"true" | b"false" | b"null" => {}
                    operator => return Some(operator),
                }
            } else {
                self.rest = after;
                match first {
                    b'/' => operands.push(Token::Name(self.take_until(ends_word))),
                    b'<' if after.first() == Some(&b'<') => self.rest = &after[1..],
                    b'<' => operands.push(Token::Hex(self.take_until(|byte| byte == b'>'))),
                    b'%' => _ = self.take_until(|byte| matches!(byte, b'\r' | b'\n')),
                    _ => {}
                }
            }
        }
    }

    /// Skips the pixels that follow `ID`, and says whether their end was found.
    #[inline(always)]
    pub fn skip_inline_image(&mut self) -> bool {
        let rest = after_inline_image(self.rest);
        self.rest = rest.unwrap_or_default();
        rest.is_some()
    }

    /// Takes all up to a byte, which is left.
    #[inline(always)]
    fn take_until(&mut self, is_end: impl Fn(u8) -> bool) -> &'a [u8] {
        let whole = self.rest;
        while let [byte, after @ ..] = self.rest
            && !is_end(*byte)
        {
            self.rest = after;
        }
        &whole[..whole.len() - self.rest.len()]
    }

    /// Takes the closing bracket too.
    #[inline(always)]
    fn literal(&mut self) -> Token<'a> {
        let (whole, mut depth, mut has_escapes) = (self.rest, 0_usize, false);
        let written = loop {
            self.take_until(|byte| IS_SPECIAL_IN_STRINGS[usize::from(byte)]);
            let [byte, after @ ..] = self.rest else { break whole };
            self.rest = after;
            match byte {
                b')' if depth == 0 => break &whole[..whole.len() - after.len() - 1],
                b')' => depth -= 1,
                b'(' => depth += 1,
                _ => (has_escapes, self.rest) = (true, after.get(1..).unwrap_or_default()),
            }
        };
        if has_escapes { Token::Escaped(written) } else { Token::Literal(written) }
    }

    /// Appends the digits that come next to a number. One too large for any page wraps round.
    #[inline(always)]
    fn digits(&mut self, mut number: i64) -> i64 {
        while let [digit @ b'0'..=b'9', after @ ..] = self.rest {
            (number, self.rest) = (number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), after);
        }
        number
    }

    /// A number without its sign.
    #[inline(always)]
    fn size(&mut self) -> f32 {
        let mut size = self.unsigned();
        match self.rest {
            [b' ', rest @ ..] => self.rest = rest,
            [b'.' | b'-' | b'+', ..] | [b'e' | b'E', b'0'..=b'9' | b'-' | b'+', ..] => {
                (size, self.rest) = with_odd_ending(size, self.rest);
            }
            _ => {}
        }
        size
    }

    #[inline(always)]
    fn unsigned(&mut self) -> f32 {
        const SCALES: [f64; 10] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9];
        let whole = self.digits(0);
        let [b'.', fraction @ ..] = self.rest else { return whole as f32 };
        self.rest = fraction;
        let digits = self.digits(whole);
        (match SCALES.get(fraction.len() - self.rest.len()) {
            Some(scale) => digits as f64 * scale,
            // Further places are ignored.
            None => Self::new(&fraction[..9]).digits(whole) as f64 * SCALES[9],
        }) as f32
    }
}

/// Some producers write `1e-5` or `0.00-5`. Each is one operand, or those before it would lose their places.
#[cold]
fn with_odd_ending(size: f32, rest: &[u8]) -> (f32, &[u8]) {
    let length = rest[1..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+')).count();
    let (ending, rest) = rest.split_at(1 + length);
    let exponent = match ending {
        [b'e' | b'E', digits @ ..] => str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()),
        _ => None,
    };
    (size * 10_f32.powi(exponent.unwrap_or(0).clamp(-30, 30)), rest)
}

/// Pixels may hold any bytes, so they end at the first `EI` that has a real operator, or nothing, after it.
#[cold]
fn after_inline_image(data: &[u8]) -> Option<&[u8]> {
    const OPERATORS: &str = "q Q cm w J j M d ri i gs m l c v y h re S s f F f* B B* b b* n W W* BT ET Tc Tw Tz TL Tf Tr Ts Td TD \
         Tm T* Tj TJ ' \" CS cs SC SCN sc scn G g RG rg K k sh BI Do MP DP BMC BDC EMC BX EX";
    const LONGEST_OPERATION: usize = 1024;
    let is_content = |after: &&[u8]| {
        let near = &after[..after.len().min(LONGEST_OPERATION)];
        let is_known = |operator| OPERATORS.split(' ').any(|known| known.as_bytes() == operator);
        near.first().is_none_or(|&byte| is_space(byte))
            && Lexer::new(near)
                .operation(&mut Vec::new())
                .map_or(near.iter().all(|&byte| is_space(byte)), is_known)
    };
    memchr::memmem::find_iter(data, b"EI").map(|at| &data[at + 2..]).find(is_content)
}

const fn is_space(byte: u8) -> bool {
    byte == 0 || byte.is_ascii_whitespace()
}

const ENDS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = is_space(byte)
            || matches!(byte, b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'/' | b'%');
        byte += 1;
    }
    table
};

const IS_SPECIAL_IN_STRINGS: [bool; 256] = {
    let mut table = [false; 256];
    (table[b'(' as usize], table[b')' as usize], table[b'\\' as usize]) = (true, true, true);
    table
};

#[inline]
fn hex_digit(digit: u8) -> Option<u8> {
    char::from(digit).to_digit(16).map(|value| value as u8)
}

fn unescape_literal(written: &[u8], into: &mut Vec<u8>) {
    let mut bytes = written.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            into.push(byte);
            continue;
        }
        match bytes.next() {
            Some(b'n') => into.push(b'\n'),
            Some(b'r') => into.push(b'\r'),
            Some(b't') => into.push(b'\t'),
            Some(b'b') => into.push(8),
            Some(b'f') => into.push(12),
            Some(first @ b'0'..=b'7') => {
                let more = std::iter::from_fn(|| bytes.next_if(|digit| matches!(digit, b'0'..=b'7'))).take(2);
                into.push(more.fold(first - b'0', |value, digit| value << 3 | (digit - b'0')));
            }
            Some(b'\r') => drop(bytes.next_if_eq(&b'\n')),
            Some(b'\n') | None => {}
            Some(other) => into.push(other),
        }
    }
}

/// A name with each `#20` turned into its byte, as the keys of dictionaries are.
pub fn unescape_name(written: &[u8]) -> Cow<'_, [u8]> {
    if !written.contains(&b'#') {
        return written.into();
    }
    let mut parts = written.split(|&byte| byte == b'#');
    let mut name = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        match part
            .split_first_chunk()
            .and_then(|(&[high, low], rest)| Some((hex_digit(high)?, hex_digit(low)?, rest)))
        {
            Some((high, low, rest)) => name.extend([high << 4 | low].iter().chain(rest)),
            None => name.extend(b"#".iter().chain(part)),
        }
    }
    name.into()
}

#[cfg(test)]
mod tests {
    use lopdf::content::{Content, Operation};
    use lopdf::{Object, StringFormat};

    use super::*;

    #[test]
    fn whatever_lopdf_writes_is_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let bytes: Vec<u8> = (0..random.usize(1..24))
                .map(|_| if random.bool() { random.u8(..) } else { b"()\\\r\n#<>%/7"[random.usize(..11)] })
                .collect();
            let number = random.i32(-999_999..999_999) as f32 / 64.0;
            let format = if random.bool() { StringFormat::Literal } else { StringFormat::Hexadecimal };
            let operands =
                vec![Object::Name(bytes.clone()), number.into(), Object::String(bytes.clone(), format)];
            let written = Content { operations: vec![Operation::new("Tj", operands)] }.encode().unwrap();
            let mut tokens = Vec::new();
            assert_eq!(Lexer::new(&written).operation(&mut tokens), Some(&b"Tj"[..]));
            let [Token::Name(name), Token::Number(read), string] = tokens[..] else {
                panic!("{} gave {tokens:?}", written.escape_ascii());
            };
            assert_eq!((&*unescape_name(name), read), (&bytes[..], number));
            assert_eq!(string.string(&mut Vec::new()), Some(&bytes[..]));
        }
    }

    #[test]
    fn any_bytes_give_at_most_a_token_each() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let bytes: Vec<u8> =
                (0..random.usize(..40)).map(|_| b"()<>[]/%\\#+-.09 \nEI\xff"[random.usize(..20)]).collect();
            let mut tokens = Vec::new();
            Lexer::new(&bytes).operation(&mut tokens);
            assert!(tokens.len() <= bytes.len());
            for token in tokens {
                assert!(token.string(&mut Vec::new()).is_none_or(|string| string.len() <= bytes.len()));
            }
        }
    }

    #[test]
    fn escapes_and_inline_images_follow_the_standard() {
        assert_eq!(
            Token::Escaped(b"\\101\\60\\0613\\\r\nz\\q").string(&mut Vec::new()),
            Some(&b"A013zq"[..])
        );
        let mut lexer = Lexer::new(b" (\x01 EI \xfe\xff\nEI Q");
        assert!(lexer.skip_inline_image());
        assert_eq!(lexer.operation(&mut Vec::new()), Some(&b"Q"[..]));
    }
}
