//! The names of instructions.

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

impl Opcode {
    #[inline]
    pub(super) fn of(word: &[u8]) -> Opcode {
        use Opcode as O;
        match word {
            b"add" => O::Binary(Binary::Add),
            b"sub" => O::Binary(Binary::Sub),
            b"mul" => O::Binary(Binary::Mul),
            b"udiv" => O::Binary(Binary::Div(Unsigned)),
            b"sdiv" => O::Binary(Binary::Div(Signed)),
            b"urem" => O::Binary(Binary::Rem(Unsigned)),
            b"srem" => O::Binary(Binary::Rem(Signed)),
            b"shl" => O::Binary(Binary::Shl),
            b"lshr" => O::Binary(Binary::Shr(Unsigned)),
            b"ashr" => O::Binary(Binary::Shr(Signed)),
            b"and" => O::Binary(Binary::And),
            b"or" => O::Binary(Binary::Or),
            b"xor" => O::Binary(Binary::Xor),
            b"fadd" => O::Real(Real::Add),
            b"fsub" => O::Real(Real::Sub),
            b"fmul" => O::Real(Real::Mul),
            b"fdiv" => O::Real(Real::Div),
            b"frem" => O::Real(Real::Rem),
            b"fneg" => O::Real(Real::Neg),
            b"fpext" | b"fptrunc" => O::Convert(Real::Convert),
            b"uitofp" => O::Convert(Real::FromInt(Unsigned)),
            b"sitofp" => O::Convert(Real::FromInt(Signed)),
            b"fptoui" => O::Convert(Real::ToInt(Unsigned)),
            b"fptosi" => O::Convert(Real::ToInt(Signed)),
            b"zext" => O::Extend(Unsigned),
            b"sext" => O::Extend(Signed),
            b"trunc" => O::Trunc,
            b"ptrtoint" | b"ptrtoaddr" => O::PtrToInt,
            b"inttoptr" => O::IntToPtr,
            b"bitcast" => O::BitCast,
            b"addrspacecast" => O::AddrSpaceCast,
            b"icmp" => O::ICmp,
            b"fcmp" => O::FCmp,
            b"phi" => O::Phi,
            b"select" => O::Select,
            b"freeze" => O::Freeze,
            b"getelementptr" => O::GetElementPtr,
            b"extractvalue" => O::ExtractValue,
            b"extractelement" => O::ExtractElement,
            b"insertvalue" | b"insertelement" | b"shufflevector" => O::Assemble,
            b"alloca" => O::Alloca,
            b"load" => O::Load,
            b"store" => O::Store,
            b"fence" => O::Fence,
            b"atomicrmw" => O::AtomicRmw,
            b"va_arg" => O::VaArg,
            b"landingpad" => O::LandingPad,
            b"cmpxchg" | b"catchpad" | b"cleanuppad" => O::Effect,
            b"call" | b"tail" | b"musttail" | b"notail" => O::Call,
            b"invoke" => O::Invoke,
            b"callbr" => O::CallBr,
            b"br" => O::Br,
            b"switch" => O::Switch,
            b"ret" => O::Ret,
            b"unreachable" => O::Unreachable,
            b"catchswitch" => O::CatchSwitch,
            b"indirectbr" | b"resume" | b"catchret" | b"cleanupret" => O::Leave,
            _ => O::Unknown,
        }
    }

    /// Whether it always ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Opcode::*;
        matches!(self, Invoke | CallBr | Br | Switch | Ret | Unreachable | CatchSwitch | Leave)
    }

    /// Whether it never has a result.
    #[inline]
    pub(super) fn is_statement(self) -> bool {
        use Opcode::*;
        matches!(self, Store | Fence | Br | Switch | Ret | Unreachable | Leave)
    }

    #[inline]
    pub(super) fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    #[inline]
    pub(super) fn kind(self) -> Kind {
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
