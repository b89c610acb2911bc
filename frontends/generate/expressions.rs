//! Arithmetic, comparisons and memory accesses.

use super::builder::{BOOL, Builder, Operand, Type};

pub const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// A place in memory that holds an integer of the usual type.
#[derive(Clone)]
pub struct Cell {
    address: Operand,
    attachment: &'static str,
}

impl Builder {
    pub fn bits(&self, ty: Type) -> u32 {
        match (ty, self.index) {
            (Type::Int(bits), _) | (_, Type::Int(bits)) => bits,
            _ => 0,
        }
    }

    pub fn literal(&mut self, ty: Type) -> Operand {
        let least = i64::MIN >> 64u32.saturating_sub(self.bits(ty));
        let (any, small) = (self.dice.i64(-128..128), self.dice.i64(0..12));
        Operand::constant(
            ty,
            self.pick(&[0, 0, 1, 1, 2, 3, 4, -1, -2, least, !least, !least - 1, any, small, small, small]),
        )
    }

    /// A value of type `ty` that is fixed at this point.
    pub fn fixed(&mut self, ty: Type) -> Operand {
        if ty == Type::Pointer {
            return Operand::new(
                ty,
                self.pick(&["%p", "%p", "%q", "%q", "@array", "%buffer", "@table", "@replaceable"]),
            );
        }
        if ty == Type::Float || self.chance(25) {
            return self.literal(ty);
        }
        let known = self.known_integer();
        let known = if self.chance(15) { self.twist(&known) } else { known };
        self.convert(&known, ty)
    }

    /// An earlier integer, more often a recent one.
    pub fn known_integer(&mut self) -> Operand {
        let position = self.dice.usize(..self.known.len()).max(self.dice.usize(..self.known.len()));
        self.known[position].clone()
    }

    pub fn no_wrap_flags(&mut self) -> &'static str {
        self.pick(&["", "", "", "", " nsw", " nsw", " nuw", " nuw nsw"])
    }

    /// An operation of two operands, with flags that it may have.
    pub fn binary(&mut self, operation: &str, left: &Operand, right: &Operand) -> Operand {
        let flags = match operation {
            // With `nuw`, adding a negative constant is nearly always poison.
            "add" if right.name.starts_with('-') => self.pick(&["", "", "", "", " nsw", " nsw", " nsw", " nuw"]),
            "add" | "sub" | "mul" | "shl" => self.no_wrap_flags(),
            "lshr" | "ashr" | "udiv" | "sdiv" => self.maybe(10, " exact"),
            "or" => self.maybe(40, " disjoint"),
            "and" | "xor" | "urem" | "srem" | "fadd" | "fmul" => "",
            _ => {
                let call = self.intrinsic(left.ty, &format!("{operation}.{}", left.ty), &[left, right]);
                return self.emit(left.ty, call);
            }
        };
        self.emit(left.ty, format_args!("{operation}{flags} {left}, {}", right.name))
    }

    /// The same, with one of `numbers` on the right.
    pub fn with(&mut self, operation: &str, left: &Operand, numbers: &[i64]) -> Operand {
        let right = Operand::constant(left.ty, self.pick(numbers));
        self.binary(operation, left, &right)
    }

    /// The result of a `with.overflow` intrinsic, and whether it overflowed.
    pub fn checked(&mut self, left: &Operand, right: &Operand) -> (Operand, Operand) {
        let (ty, operation) = (left.ty, self.pick(&["uadd", "uadd", "sadd", "sadd", "usub", "ssub", "umul", "smul"]));
        let call =
            self.intrinsic(format!("{{ {ty}, i1 }}"), &format!("{operation}.with.overflow.{ty}"), &[left, right]);
        let pair = format!("{{ {ty}, i1 }} {}", self.emit(ty, call).name);
        (self.emit(ty, format_args!("extractvalue {pair}, 0")), self.emit(BOOL, format_args!("extractvalue {pair}, 1")))
    }

    pub fn select(&mut self, condition: &Operand, on_true: &Operand, on_false: &Operand) -> Operand {
        self.emit(on_true.ty, format_args!("select {condition}, {on_true}, {on_false}"))
    }

    /// An integer or a pointer as an integer of type `ty`.
    pub fn convert(&mut self, value: &Operand, ty: Type) -> Operand {
        let cast = match self.bits(value.ty).cmp(&self.bits(ty)) {
            _ if value.ty == Type::Pointer => "ptrtoint",
            _ if value.ty == Type::Float => "fptosi",
            std::cmp::Ordering::Equal => return value.clone(),
            std::cmp::Ordering::Less => self.pick(&["zext", "zext", "zext nneg", "sext", "sext"]),
            std::cmp::Ordering::Greater => self.pick(&["trunc", "trunc", "trunc", "trunc nuw", "trunc nsw"]),
        };
        self.emit(ty, format_args!("{cast} {value} to {ty}"))
    }

    /// An integer type near `ty`.
    pub fn other_width(&mut self, ty: Type) -> Type {
        let bits = self.bits(ty);
        Type::Int(self.pick(&[bits + 1, bits * 2, bits * 2, bits * 2, bits - 1, bits / 2]).clamp(1, 128))
    }

    /// Something of the same type that is computed from an integer.
    pub fn twist(&mut self, value: &Operand) -> Operand {
        let (ty, top) = (value.ty, i64::from(self.bits(value.ty)) - 1);
        match self.dice.u8(..22) {
            0..=4 => self.with("add", value, &[1, 1, -1, -1, 2, 3, -2]),
            5 => self.with("mul", value, &[2, 3, 4, -1, 6]),
            6 => self.with("and", value, &[1, 3, 7, -2, -4, 6]),
            7 => {
                let operation = self.pick(&["shl", "shl", "lshr", "lshr", "ashr"]);
                self.with(operation, value, &[1, 1, 2, top])
            }
            8 => {
                let operation = self.pick(&["udiv", "udiv", "urem", "urem", "sdiv", "srem"]);
                self.with(operation, value, &[2, 3, 4, 5])
            }
            9 => {
                let operation = self.pick(&["or", "xor"]);
                self.with(operation, value, &[1, 1, -1, 3, i64::MIN >> (63 - top.min(63))])
            }
            10..=12 => {
                let (operation, other) = (self.pick(&["add", "add", "sub", "sub", "mul"]), self.fixed(ty));
                if self.chance(70) {
                    self.binary(operation, value, &other)
                } else {
                    self.binary(operation, &other, value)
                }
            }
            13..=14 => {
                let operation =
                    self.pick(&["umin", "umax", "smin", "smax", "usub.sat", "uadd.sat", "sadd.sat", "ssub.sat"]);
                let other = self.fixed(ty);
                self.binary(operation, value, &other)
            }
            15 => {
                let operation = self.pick(&["and", "or", "xor", "udiv", "urem", "sdiv", "srem", "shl", "lshr", "ashr"]);
                let other = self.fixed(ty);
                self.binary(operation, value, &other)
            }
            16..=17 => {
                let other = self.other_width(ty);
                let resized = self.convert(value, other);
                let resized = if self.chance(50) { self.twist(&resized) } else { resized };
                self.convert(&resized, ty)
            }
            18 => self.emit(ty, format_args!("freeze {value}")),
            19 => {
                let (name, edge) =
                    (self.pick(&["abs", "abs", "ctlz", "cttz", "ctpop"]), Operand::constant(BOOL, self.dice.i64(..)));
                let call =
                    self.intrinsic(ty, &format!("{name}.{ty}"), &[value, &edge][..if name == "ctpop" { 1 } else { 2 }]);
                self.emit(ty, call)
            }
            _ => self.choice(value),
        }
    }

    /// A select or a phi between `value` and another, which is often a minimum or a maximum.
    fn choice(&mut self, value: &Operand) -> Operand {
        let (other, predicate) = (self.fixed(value.ty), self.pick(&PREDICATES));
        let condition = if self.chance(75) { self.compare(predicate, value, &other) } else { self.condition() };
        let mut sides = [value.clone(), other];
        self.dice.shuffle(&mut sides);
        if self.chance(20) {
            sides = sides.map(|side| self.with("add", &side, &[1]));
        }
        if self.chance(70) {
            return self.select(&condition, &sides[0], &sides[1]);
        }
        self.merge(&condition, &sides[0], |_| sides[1].clone())
    }

    /// A phi: `on_true`, or what `on_false` computes where `condition` is false.
    pub fn merge(
        &mut self,
        condition: &Operand,
        on_true: &Operand,
        mut on_false: impl FnMut(&mut Builder) -> Operand,
    ) -> Operand {
        let mut merged = on_true.clone();
        self.scoped(|builder| {
            let result = builder.variable(on_true);
            builder.diamond(condition, |builder, side| {
                if !side {
                    let other = on_false(builder);
                    builder.set(result, &other);
                }
            });
            merged = builder.get(result);
        });
        merged
    }

    /// The comparison, written either way round.
    pub fn compare(&mut self, predicate: &str, left: &Operand, right: &Operand) -> Operand {
        let mirrored: String = predicate
            .chars()
            .map(|c| match c {
                'l' => 'g',
                'g' => 'l',
                _ => c,
            })
            .collect();
        let (predicate, left, right) =
            if self.chance(20) { (&*mirrored, right, left) } else { (predicate, left, right) };
        if left.ty == Type::Float {
            return self.emit(BOOL, format_args!("fcmp o{} {left}, {}", &predicate[predicate.len() - 2..], right.name));
        }
        let flag = self.maybe(6, " samesign");
        self.emit(BOOL, format_args!("icmp{flag} {predicate} {left}, {}", right.name))
    }

    /// Any condition on what is known, or one that a callee decides.
    pub fn condition(&mut self) -> Operand {
        if self.chance(30) {
            return self.unpredictable(BOOL);
        }
        let (left, predicate) = (self.known_integer(), self.pick(&PREDICATES));
        let left = if self.chance(25) { self.with("and", &left, &[1, 1, 3]) } else { left };
        let right = self.fixed(left.ty);
        self.compare(predicate, &left, &right)
    }

    /// An integer that may differ each time.
    pub fn unpredictable(&mut self, ty: Type) -> Operand {
        let next = self.emit(Type::Int(64), "call i64 @next()");
        if self.bits(ty) < 64 { self.emit(ty, format_args!("trunc {next} to {ty}")) } else { self.convert(&next, ty) }
    }

    /// The address of an element of `bytes` bytes.
    pub fn element(&mut self, base: &Operand, index: &Operand, bytes: u32) -> Operand {
        let kinds = if index.name.starts_with('-') && self.chance(90) { 4 } else { 6 };
        let flags = self.pick(&["", " inbounds", " inbounds", " nusw", " inbounds nuw", " nuw"][..kinds]);
        let index = if self.chance(70) && index.name.starts_with('%') {
            self.convert(index, self.index)
        } else {
            index.clone()
        };
        self.emit(Type::Pointer, format_args!("getelementptr{flags} [{bytes} x i8], {base}, {index}"))
    }

    pub fn cell(&mut self) -> Cell {
        let base = Operand::new(Type::Pointer, self.pick(&["%p", "%p", "%p", "%q", "@array", "%buffer"]));
        let field = Operand::constant(self.index, self.pick(&[1, 2, 8]));
        let address = if self.chance(25) { self.element(&base, &field, 1) } else { base };
        let cell = Cell { address, attachment: self.pick(&["", "", ", !tbaa !4", ", !tbaa !4", ", !tbaa !5"]) };
        if cell.address.name == "%buffer" || self.chance(25) {
            let content = self.fixed(self.usual);
            self.store(&cell, &content);
        }
        cell
    }

    pub fn load(&mut self, cell: &Cell) -> Operand {
        let (ty, volatile) = (self.usual, self.maybe(4, " volatile"));
        self.emit(ty, format_args!("load{volatile} {ty}, {}, align 1{}", cell.address, cell.attachment))
    }

    pub fn store(&mut self, cell: &Cell, content: &Operand) {
        self.statement(format_args!("store {content}, {}, align 1{}", cell.address, cell.attachment));
    }

    /// Loads the byte that `position` points to, or that it indexes in some object. It may be overwritten too.
    pub fn access(&mut self, position: &Operand, may_write: bool) -> Operand {
        let address = match position.ty {
            Type::Pointer => position.clone(),
            _ => {
                let base =
                    self.pick(&["@table", "@table", "@array", "@array", "%buffer", "%p", "%p", "%q", "@replaceable"]);
                let bytes = self.pick(&[1, 1, 1, 2, 4]);
                self.element(&Operand::new(Type::Pointer, base), position, bytes)
            }
        };
        let attachment = self.maybe(40, ", !tbaa !5");
        let byte = self.emit(Type::Int(8), format_args!("load i8, {address}{attachment}"));
        if may_write && self.chance(25) {
            let content = self.fixed(Type::Int(8));
            self.statement(format_args!("store {content}, {address}{attachment}"));
        }
        byte
    }
}
