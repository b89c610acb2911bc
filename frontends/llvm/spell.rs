//! The text of instructions that a transformation adds.

use crate::engine::int::Sign;
use crate::engine::ir::{Binary, Flags, Intrinsic, Predicate, Type};
use crate::engine::transform::{Added, Operation};

pub(super) fn type_name(ty: Type) -> String {
    match ty {
        Type::Int(bits) => format!("i{bits}"),
        Type::Pointer { space: 0, .. } => "ptr".into(),
        Type::Pointer { space, .. } => format!("ptr addrspace({space})"),
        Type::Float => "float".into(),
        Type::Double => "double".into(),
        Type::Void | Type::Other => unreachable!("transformations add only scalar instructions"),
    }
}

/// The flags of integer arithmetic and truncation, each after a space.
pub(super) fn flag_words(flags: Flags) -> String {
    let words = [(Flags::NUW, " nuw"), (Flags::NSW, " nsw"), (Flags::EXACT, " exact")];
    words.iter().filter(|word| flags.contains(word.0)).map(|word| word.1).collect()
}

fn by_sign(sign: Sign, unsigned: &'static str, signed: &'static str) -> &'static str {
    if sign == Sign::Signed { signed } else { unsigned }
}

fn opcode(operation: Binary) -> &'static str {
    match operation {
        Binary::Add => "add",
        Binary::Sub => "sub",
        Binary::Mul => "mul",
        Binary::Div(sign) => by_sign(sign, "udiv", "sdiv"),
        Binary::Rem(sign) => by_sign(sign, "urem", "srem"),
        Binary::Shl => "shl",
        Binary::Shr(sign) => by_sign(sign, "lshr", "ashr"),
        Binary::And => "and",
        Binary::Or => "or",
        Binary::Xor => "xor",
    }
}

fn predicate_word(predicate: Predicate) -> &'static str {
    match predicate {
        Predicate::Eq => "eq",
        Predicate::Ne => "ne",
        Predicate::Less(sign) => by_sign(sign, "ult", "slt"),
        Predicate::AtMost(sign) => by_sign(sign, "ule", "sle"),
        Predicate::Greater(sign) => by_sign(sign, "ugt", "sgt"),
        Predicate::AtLeast(sign) => by_sign(sign, "uge", "sge"),
    }
}

/// An intrinsic that new code calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Callee {
    /// Its name, with the `@`.
    pub name: String,
    /// Its declaration.
    pub declaration: String,
}

/// What follows the `=` of an instruction that is not a phi, given the type and the name of each operand.
pub(super) fn instruction(added: &Added, operands: &[(String, String)]) -> (String, Option<Callee>) {
    let (ty, flags) = (type_name(added.ty), flag_words(added.flags));
    let typed = operands.iter().map(|(ty, name)| format!("{ty} {name}")).collect::<Vec<_>>().join(", ");
    let pair = || format!("{} {}, {}", operands[0].0, operands[0].1, operands[1].1);
    let text = match added.operation {
        Operation::Binary(operation) => format!("{}{flags} {}", opcode(operation), pair()),
        Operation::Compare(predicate) => format!("icmp {} {}", predicate_word(predicate), pair()),
        Operation::RealAdd => format!("fadd {}", pair()),
        Operation::Extend(sign) => format!("{} {typed} to {ty}", by_sign(sign, "zext", "sext")),
        Operation::Trunc => format!("trunc{flags} {typed} to {ty}"),
        Operation::PointerToInt => format!("ptrtoint {typed} to {ty}"),
        Operation::FromInt(sign) => format!("{} {typed} to {ty}", by_sign(sign, "uitofp", "sitofp")),
        Operation::Select => format!("select {typed}"),
        Operation::Freeze => format!("freeze {typed}"),
        Operation::Offset => format!("getelementptr i8, {typed}"),
        Operation::Phi => unreachable!("a phi is written with its edges"),
        Operation::Intrinsic(intrinsic) => {
            let (name, takes_flag) = match intrinsic {
                Intrinsic::Min(sign) => (by_sign(sign, "umin", "smin"), false),
                Intrinsic::Max(sign) => (by_sign(sign, "umax", "smax"), false),
                Intrinsic::Ctlz => ("ctlz", true),
                Intrinsic::Cttz => ("cttz", true),
                Intrinsic::Ctpop => ("ctpop", false),
                Intrinsic::VScale => ("vscale", false),
                other => unreachable!("no transformation calls {other:?}"),
            };
            let (name, parameters) = (format!("@llvm.{name}.{ty}"), vec![ty.as_str(); operands.len()].join(", "));
            let (parameter, argument) = if takes_flag { (", i1", ", i1 false") } else { ("", "") };
            let text = format!("call {ty} {name}({typed}{argument})");
            return (text, Some(Callee { declaration: format!("declare {ty} {name}({parameters}{parameter})"), name }));
        }
    };
    (text, None)
}
