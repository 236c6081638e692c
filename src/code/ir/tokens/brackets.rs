//! Pairs brackets, and notes the ends of lines outside them.

use super::{Class, Token};

/// How many more brackets of each shape are opened than closed.
fn surplus(tokens: &[Token]) -> [isize; 3] {
    let count = |bracket: &str| tokens.iter().filter(|token| token.text == bracket).count() as isize;
    [["(", ")"], ["[", "]"], ["{", "}"]].map(|[open, close]| count(open) - count(close))
}

/// A bracket that is never closed counts as closed at once. Where two shapes cross, the surplus says which is at fault.
pub fn pair_brackets(tokens: &mut [Token]) {
    let (mut open, mut unclosed): (Vec<(usize, usize)>, _) = (Vec::new(), None);
    for index in 0..tokens.len() {
        let &[bracket] = tokens[index].text.as_bytes() else { continue };
        let shape = match bracket {
            b'(' | b')' => 0,
            b'[' | b']' => 1,
            b'{' | b'}' => 2,
            _ => continue,
        };
        if matches!(bracket, b'(' | b'[' | b'{') {
            open.push((index, shape));
            continue;
        }
        while let Some(&(opening, inner)) = open.last() {
            if inner == shape {
                tokens[opening].last = index as u32;
                open.pop();
                break;
            }
            let left = &mut unclosed.get_or_insert_with(|| surplus(tokens))[inner];
            if *left <= 0 {
                break;
            }
            *left -= 1;
            open.pop();
        }
    }
}

pub fn note_lines(text: &str, tokens: &mut [Token]) {
    // Where each open bracket is closed, and whether it is a brace.
    let (mut open, mut before): (Vec<(usize, bool)>, _) = (Vec::new(), 0);
    for (index, token) in tokens.iter_mut().enumerate() {
        while open.pop_if(|(last, _)| *last < index).is_some() {}
        let gap = &text.as_bytes()[before..token.bytes().start];
        token.starts_line =
            open.last().is_none_or(|(_, is_brace)| *is_brace) && gap.iter().any(|byte| b"\n\r".contains(byte));
        open.extend((token.last as usize > index).then_some((token.last as usize, token.text == "{")));
        before = token.bytes().end;
    }
}

/// Whether brackets and quotes pair.
pub fn is_balanced(tokens: &[Token]) -> bool {
    let is_unclosed = |token: &Token| token.class == Class::Symbol && token.text.contains('"');
    surplus(tokens).iter().sum::<isize>() == 0 && !tokens.iter().any(is_unclosed)
}
