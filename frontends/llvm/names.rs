//! Names: which spellings are the same name, and the one that LLVM prints.

use std::borrow::Cow;
use std::fmt::Write;

use memchr::memchr;

use super::bytes::{decimal, is_name_byte};

/// A name without its sigil. `%7` and `%"7"` differ; `%x`, `%"x"` and `%"\78"` do not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'t> {
    Number(u64),
    Text(Cow<'t, [u8]>),
}

impl<'t> Name<'t> {
    #[inline]
    pub fn new(spelling: &'t [u8]) -> Self {
        match spelling.first() {
            Some(b'"') => Name::Text(unquoted(spelling)),
            Some(b'0'..=b'9') if let Some(number) = decimal(spelling) => Name::Number(number),
            _ => Name::Text(Cow::Borrowed(spelling)),
        }
    }
}

/// The bytes that a name or a string stands for: without quotes, and with `\41` and `\\` decoded.
#[inline]
pub fn unquoted(spelling: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inner @ .., b'"'] = spelling else { return Cow::Borrowed(spelling) };
    if memchr(b'\\', inner).is_none() {
        return Cow::Borrowed(inner);
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (mut bytes, mut rest) = (Vec::with_capacity(inner.len()), inner);
    loop {
        let (byte, length) = match rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high * 16 + low) as u8, 3)
            }
            [byte, ..] => (*byte, 1),
            [] => return Cow::Owned(bytes),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// A name with its sigil, as LLVM prints it. The result is printable ASCII.
pub(super) fn printed(spelling: &[u8]) -> Cow<'_, str> {
    let [sigil, name @ ..] = spelling else { return Cow::Borrowed("") };
    if name.first() != Some(&b'"') && memchr(b'$', name).is_none() {
        return str::from_utf8(spelling).map_or_else(|_| String::from_utf8_lossy(spelling), Cow::Borrowed);
    }
    let bytes = unquoted(name);
    let is_bare = bytes.first().is_some_and(|first| !first.is_ascii_digit())
        && bytes.iter().all(|&b| is_name_byte(b) && b != b'$');
    let quote = if is_bare { "" } else { "\"" };
    let mut text = format!("{}{quote}", char::from(*sigil));
    for &byte in bytes.iter() {
        match byte {
            b'\\' => text.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:02X}"),
        }
    }
    Cow::Owned(text + quote)
}
