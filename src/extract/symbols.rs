//! Mends codes whose stated meaning is not what the page shows: bullets, ticks and lost ligatures.

/// A font whose codes are pictures, though files map them to letters or to private characters.
#[derive(Clone, Copy, PartialEq)]
pub enum Symbols {
    Wingdings,
    Wingdings2,
    Zapf,
    Symbol,
    /// Any other font of ornaments.
    Ornaments,
}

impl Symbols {
    /// From a font's name.
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace([' ', '-'], "");
        let signs = [
            ("wingdings2", Self::Wingdings2),
            ("wingdings3", Self::Ornaments),
            ("wingdings", Self::Wingdings),
            ("webdings", Self::Ornaments),
            ("dingbats", Self::Zapf),
            ("symbol", Self::Symbol),
        ];
        signs.into_iter().find(|(sign, _)| name.contains(sign)).map(|(_, symbols)| symbols)
    }

    /// What a word processor shows for a lone character in this font. Longer text stays as it is.
    pub fn shown(self, text: &str) -> String {
        let code =
            text.trim().parse().ok().filter(|code| matches!(code, '!'..='ÿ' | '\u{f021}'..='\u{f0ff}'));
        let picture = code.and_then(|code: char| Some((code, mend(Some(code.into()), 0, Some(self))?)));
        picture.map_or_else(|| text.to_owned(), |(code, picture)| text.replace(code, &picture))
    }

    /// Ticks, crosses and boxes carry meaning in forms and tables. The rest serve as bullets.
    fn picture(self, code: u8) -> char {
        match (self, code) {
            (_, b' ') => ' ',
            (Self::Wingdings, 0xfc)
            | (Self::Wingdings2, 0x50)
            | (Self::Zapf, 0x33 | 0x34)
            | (Self::Symbol, 0xd6) => '✓',
            (Self::Wingdings, 0xfb) | (Self::Wingdings2, 0x4f) | (Self::Zapf, 0x35..=0x38) => '✗',
            (Self::Wingdings, 0xfe) | (Self::Wingdings2, 0x52) => '☑',
            (Self::Wingdings, 0xfd | 0x78) | (Self::Wingdings2, 0x51 | 0x53 | 0x54) => '☒',
            (Self::Wingdings, 0x6f..=0x72 | 0xa8) | (Self::Wingdings2, 0xa3) | (Self::Zapf, 0x6f..=0x72) => {
                '☐'
            }
            (Self::Wingdings, 0xe0 | 0xe8) | (Self::Symbol, 0xae) => '→',
            (Self::Symbol, 0xa3) => '≤',
            (Self::Symbol, 0xb3) => '≥',
            (Self::Symbol, 0xb4) => '×',
            (Self::Symbol, 0xb0 | 0xb1 | b'!' | b'%' | b'&' | b'('..=b'?') => char::from(code),
            _ => '•',
        }
    }
}

pub fn mend(text: Option<String>, code: u32, symbols: Option<Symbols>) -> Option<String> {
    let stated = text.as_deref().and_then(|text| text.parse::<char>().ok());
    let picture = match (stated, symbols) {
        (Some(private @ '\u{f020}'..='\u{f0ff}'), Some(symbols)) => symbols.picture(private as u8),
        (Some('\u{f0b7}' | '\u{f0a7}'), None) | (Some('\u{e000}'..='\u{f8ff}'), Some(_)) => '•',
        (Some(private @ '\u{f020}'..='\u{f07e}'), None) => char::from(private as u8),
        (Some('Ō'), None) if code == u32::from('Ō') => return Some("ft".into()),
        (Some(stated), None | Some(Symbols::Symbol)) => {
            return lost_ligature(stated).map(String::from).or(text);
        }
        (Some(letter @ ' '..='ÿ'), Some(symbols)) => symbols.picture(letter as u8),
        (None, Some(Symbols::Zapf)) if text.is_none() => Symbols::Zapf.picture(code as u8),
        (None, Some(_)) if text.is_none() => '•',
        _ => return text,
    };
    Some(picture.into())
}

/// Calibri's ligatures are given their glyph numbers as characters, some of them in a private plane.
/// Windows' PDF printer makes "informaƟon" of them. "ft" becomes "Ō", which is a real letter too.
fn lost_ligature(stated: char) -> Option<&'static str> {
    match u32::from(stated) {
        0x19f | 0x10_019f => Some("ti"),
        0x1a9 | 0x10_01a9 => Some("tt"),
        0x1ab | 0x10_01ab => Some("tti"),
        0x19e | 0x10_019e => Some("tf"),
        0x10_014c => Some("ft"),
        _ => None,
    }
}
