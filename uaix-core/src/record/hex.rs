//! Hexadecimal text: written in lower case, and read in either.

pub(crate) fn encode(bytes: impl AsRef<[u8]>) -> String {
    base16ct::lower::encode_string(bytes.as_ref())
}

pub(crate) fn decode(text: &str) -> Option<Vec<u8>> {
    base16ct::mixed::decode_vec(text).ok()
}

/// `None` unless it spells exactly `N` bytes.
pub(crate) fn decode_array<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    let length = base16ct::mixed::decode(text, &mut bytes).ok()?.len();
    (length == N).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_takes_its_own_length_in_either_case() {
        assert_eq!(decode_array("0aFf"), Some([0x0a, 0xff]));
        for text in ["", "0a", "0aF", "0aFf00", "0x0a", "0aé"] {
            assert_eq!(decode_array::<2>(text), None, "{text}");
        }
    }
}
