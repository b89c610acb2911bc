//! The numbers that LLVM gives to unnamed values and blocks once it has read a function.

use std::fmt::Write;

use crate::llvm::{Body, Local};

/// The old form of this intrinsic, with four lanes. LLVM reads a call of it as a call with two lanes and two casts.
const UPGRADED_CALL: &[u8] = b"<4 x i1> @llvm.arm.mve.vctp64(";
/// The unnamed values that this puts before the result.
const VALUES_PER_UPGRADE: usize = 2;

/// `text`, with the numbers that LLVM would print. It closes gaps, and makes room for the values that it adds.
pub(super) fn with_llvm_numbers(body: &Body, text: String) -> String {
    let place = body.place().body.clone();
    let upgrades: Vec<usize> = memchr::memmem::find_iter(&body.module().text()[place.clone()], UPGRADED_CALL)
        .map(|at| place.start + at)
        .collect();
    let last = body.next_number().saturating_sub(1);
    if upgrades.is_empty() && body.renumbered(last).is_none_or(|rank| rank == last as usize) {
        return text;
    }
    let renumbered = |digits: &str| {
        let end = match body.local(format!("%{digits}").as_bytes())? {
            _ if upgrades.is_empty() => 0,
            Local::Value(value) => body.span(value)?.end,
            Local::Block(block) => body.label_span(block).end,
        };
        Some(body.renumbered(digits.parse().ok()?)? + VALUES_PER_UPGRADE * upgrades.partition_point(|&at| at < end))
    };
    let mut pieces = text.split('%');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |mut out, piece| {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        _ = match renumbered(digits) {
            Some(number) => write!(out, "%{number}{rest}"),
            None => write!(out, "%{piece}"),
        };
        out
    })
}
