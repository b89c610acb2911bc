//! The names of instructions.

use super::vocabulary::{Entry, Vocabulary, entry};
use crate::engine::int::Sign;
use crate::engine::int::Sign::{Signed, Unsigned};
use crate::engine::ir::{Binary, Kind, Real};

/// The kind of an instruction, by its first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "most are named after their keyword")]
pub enum Opcode {
    Binary(Binary),
    /// Floating-point arithmetic.
    Real(Real),
    /// A conversion from or to a floating-point type.
    Convert(Real),
    Extend(Sign),
    Trunc,
    PtrToInt,
    IntToPtr,
    BitCast,
    AddrSpaceCast,
    ICmp,
    FCmp,
    Phi,
    Select,
    Freeze,
    GetElementPtr,
    ExtractValue,
    ExtractElement,
    /// `insertvalue`, `insertelement` or `shufflevector`.
    Assemble,
    Alloca,
    Load,
    Store,
    Fence,
    AtomicRmw,
    VaArg,
    LandingPad,
    /// `cmpxchg`, `catchpad` or `cleanuppad`: its result is a struct or a token.
    Effect,
    Call,
    Invoke,
    CallBr,
    Br,
    Switch,
    Ret,
    Unreachable,
    CatchSwitch,
    /// `indirectbr`, `resume`, `catchret` or `cleanupret`.
    Leave,
    /// An instruction that this reader does not know.
    Unknown,
}

/// An opcode, with what the outline needs of it at hand.
#[derive(Clone, Copy)]
pub(super) struct Keyword {
    pub opcode: Opcode,
    pub kind: Kind,
    /// Where its block stands after it.
    pub state: State,
    /// Whether it never has a result.
    pub is_statement: bool,
    pub is_call: bool,
}

/// How far a block has come.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// It has only phis so far.
    AmongPhis,
    InBlock,
    /// The last instruction is not known, and may be a terminator.
    AfterUnknown,
    /// No block has begun, or the last instruction is a terminator.
    BetweenBlocks,
}

impl Keyword {
    /// That of any word that is not an opcode.
    pub const UNKNOWN: Keyword = Keyword::new(Opcode::Unknown);

    const fn new(opcode: Opcode) -> Keyword {
        use Opcode::*;
        let state = match opcode {
            Phi => State::AmongPhis,
            Unknown => State::AfterUnknown,
            _ if opcode.is_terminator() => State::BetweenBlocks,
            _ => State::InBlock,
        };
        let is_statement = matches!(opcode, Store | Fence | Br | Switch | Ret | Unreachable | Leave);
        Keyword { opcode, kind: opcode.kind(), state, is_statement, is_call: matches!(opcode, Call | Invoke | CallBr) }
    }

    /// The opcode that starts at `start`, and its end.
    #[inline(always)]
    pub fn at(text: &[u8], start: usize) -> Option<(&'static Keyword, usize)> {
        KEYWORDS.get(text, start)
    }
}

const fn keyword(word: &str, opcode: Opcode) -> Entry<Keyword> {
    entry(word, Keyword::new(opcode))
}

static KEYWORDS: Vocabulary<Keyword> = {
    use Opcode as O;
    Vocabulary::new(&[
        keyword("add", O::Binary(Binary::Add)),
        keyword("sub", O::Binary(Binary::Sub)),
        keyword("mul", O::Binary(Binary::Mul)),
        keyword("udiv", O::Binary(Binary::Div(Unsigned))),
        keyword("sdiv", O::Binary(Binary::Div(Signed))),
        keyword("urem", O::Binary(Binary::Rem(Unsigned))),
        keyword("srem", O::Binary(Binary::Rem(Signed))),
        keyword("shl", O::Binary(Binary::Shl)),
        keyword("lshr", O::Binary(Binary::Shr(Unsigned))),
        keyword("ashr", O::Binary(Binary::Shr(Signed))),
        keyword("and", O::Binary(Binary::And)),
        keyword("or", O::Binary(Binary::Or)),
        keyword("xor", O::Binary(Binary::Xor)),
        keyword("fadd", O::Real(Real::Add)),
        keyword("fsub", O::Real(Real::Sub)),
        keyword("fmul", O::Real(Real::Mul)),
        keyword("fdiv", O::Real(Real::Div)),
        keyword("frem", O::Real(Real::Rem)),
        keyword("fneg", O::Real(Real::Neg)),
        keyword("fpext", O::Convert(Real::Convert)),
        keyword("fptrunc", O::Convert(Real::Convert)),
        keyword("uitofp", O::Convert(Real::FromInt(Unsigned))),
        keyword("sitofp", O::Convert(Real::FromInt(Signed))),
        keyword("fptoui", O::Convert(Real::ToInt(Unsigned))),
        keyword("fptosi", O::Convert(Real::ToInt(Signed))),
        keyword("zext", O::Extend(Unsigned)),
        keyword("sext", O::Extend(Signed)),
        keyword("trunc", O::Trunc),
        keyword("ptrtoint", O::PtrToInt),
        keyword("ptrtoaddr", O::PtrToInt),
        keyword("inttoptr", O::IntToPtr),
        keyword("bitcast", O::BitCast),
        keyword("addrspacecast", O::AddrSpaceCast),
        keyword("icmp", O::ICmp),
        keyword("fcmp", O::FCmp),
        keyword("phi", O::Phi),
        keyword("select", O::Select),
        keyword("freeze", O::Freeze),
        keyword("getelementptr", O::GetElementPtr),
        keyword("extractvalue", O::ExtractValue),
        keyword("extractelement", O::ExtractElement),
        keyword("insertvalue", O::Assemble),
        keyword("insertelement", O::Assemble),
        keyword("shufflevector", O::Assemble),
        keyword("alloca", O::Alloca),
        keyword("load", O::Load),
        keyword("store", O::Store),
        keyword("fence", O::Fence),
        keyword("atomicrmw", O::AtomicRmw),
        keyword("va_arg", O::VaArg),
        keyword("landingpad", O::LandingPad),
        keyword("cmpxchg", O::Effect),
        keyword("catchpad", O::Effect),
        keyword("cleanuppad", O::Effect),
        keyword("call", O::Call),
        keyword("tail", O::Call),
        keyword("musttail", O::Call),
        keyword("notail", O::Call),
        keyword("invoke", O::Invoke),
        keyword("callbr", O::CallBr),
        keyword("br", O::Br),
        keyword("switch", O::Switch),
        keyword("ret", O::Ret),
        keyword("unreachable", O::Unreachable),
        keyword("catchswitch", O::CatchSwitch),
        keyword("indirectbr", O::Leave),
        keyword("resume", O::Leave),
        keyword("catchret", O::Leave),
        keyword("cleanupret", O::Leave),
    ])
};

impl Opcode {
    /// Whether it always ends a block.
    #[inline]
    pub const fn is_terminator(self) -> bool {
        use Opcode::*;
        matches!(self, Invoke | CallBr | Br | Switch | Ret | Unreachable | CatchSwitch | Leave)
    }

    pub(super) const fn kind(self) -> Kind {
        use Opcode as O;
        match self {
            O::Phi => Kind::Phi,
            O::Binary(Binary::Div(_) | Binary::Rem(_)) => Kind::Division,
            O::Alloca => Kind::Alloca,
            O::Load => Kind::Load,
            O::Store => Kind::Store,
            O::Call | O::Invoke => Kind::Call,
            O::Br | O::Switch | O::Ret | O::Unreachable => Kind::Control,
            O::Fence | O::AtomicRmw | O::VaArg | O::Effect | O::CallBr | O::CatchSwitch | O::Leave | O::Unknown => {
                Kind::Opaque
            }
            _ => Kind::Pure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::marks::Marks;
    use super::super::outline::Starts;
    use super::*;

    #[test]
    fn the_scan_stops_at_every_opcode_wherever_it_is_in_a_line() {
        for word in KEYWORDS.words().chain(["label".into()]) {
            for indent in 0..70 {
                let line = format!("{:indent$}1 {word} i1", "");
                assert!(Marks::<Starts>::new(line.as_bytes(), 0).any(|at| at == indent + 2), "{line}");
                assert_eq!(Keyword::at(line.as_bytes(), indent + 2).is_some(), word != "label", "{line}");
            }
        }
    }
}
