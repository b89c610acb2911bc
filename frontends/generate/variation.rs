//! Small changes to a module, which turn a loop that a rule is about into its near misses.

use fastrand::Rng;

use super::expressions::PREDICATES;
use super::growth::{Editor, NARROW_TYPES, end_of};
use super::sketch::{Line, Place, Sketch, bits_of, literal};

/// Words that may stand in for each other.
const ALIKE: [&[&str]; 7] = [
    &PREDICATES,
    &["add", "sub"],
    &["add", "sub", "shl", "mul"],
    &["lshr", "ashr", "udiv", "sdiv"],
    &["urem", "srem", "and"],
    &["and", "or", "xor"],
    &["zext", "sext"],
];
const SIGNED_TWINS: [[&str; 2]; 11] = [
    ["ult", "slt"],
    ["ule", "sle"],
    ["ugt", "sgt"],
    ["uge", "sge"],
    ["nuw", "nsw"],
    ["zext", "sext"],
    ["lshr", "ashr"],
    ["udiv", "sdiv"],
    ["urem", "srem"],
    ["@llvm.umin", "@llvm.smin"],
    ["@llvm.umax", "@llvm.smax"],
];
const FLAGS: [&str; 8] = ["nuw", "nsw", "nusw", "inbounds", "exact", "disjoint", "nneg", "samesign"];

type Change = fn(&mut Editor) -> Option<()>;

/// Each change, with how often it is made.
const CHANGES: [(u32, Change); 27] = [
    (20, Editor::replace_operand),
    (12, Editor::change_constant),
    (12, Editor::change_operation),
    (10, Editor::change_flags),
    (7, Editor::wrap_operand),
    (6, Editor::scramble),
    (4, Editor::fix_parameter),
    (4, Editor::loosen_constant),
    (2, Editor::add_repetition),
    (2, Editor::respell),
    (3, Editor::make_operand_move),
    (6, Editor::add_guard),
    (8, Editor::add_path),
    (5, Editor::change_parameter),
    (5, Editor::change_width),
    (3, Editor::swap_signs),
    (4, Editor::change_progress),
    (3, Editor::recast_comparison),
    (3, Editor::connect),
    (3, Editor::add_statement),
    (2, Editor::move_flags_to_twin),
    (3, Editor::swap_operands),
    (2, Editor::move_line),
    (4, Editor::drop_line),
    (2, Editor::drop_edge),
    (1, Editor::add_outer_loop),
    (2, Editor::resize_object),
];

fn flags_for(opcode: &str) -> &'static [&'static str] {
    match opcode {
        "add" | "sub" | "mul" | "shl" | "trunc" => &["", "", "nuw", "nsw", "nuw", "nsw", "nuw nsw"],
        "getelementptr" => &["", "inbounds", "nuw", "nusw", "inbounds nuw"],
        "lshr" | "ashr" | "udiv" | "sdiv" => &["", "", "exact"],
        "or" => &["", "disjoint"],
        "zext" => &["", "nneg"],
        "icmp" => &["", "", "samesign"],
        _ => &[],
    }
}

/// Drops the flags that do not go with the opcode.
fn mend_flags(line: &mut Line) {
    let allowed = flags_for(line.opcode());
    line.0.retain(|word| !FLAGS.contains(&&**word) || allowed.contains(&&**word));
}

fn drop_range(line: &mut Line) {
    if let Some(start) = line.0.iter().position(|word| word == "range").filter(|start| line.word(start + 6) == ")") {
        line.0.drain(start..=start + 6);
    }
}

/// Gives every value of one integer type another. Constants at the ends of the type stay there.
fn retype(sketch: &mut Sketch, from: &str, to: &str) -> Option<()> {
    let [old, new] = [bits_of(from)?, bits_of(to)?].map(|bits| i128::MAX >> 128u32.saturating_sub(bits));
    let suffix = format!(".{from}");
    let lines = sketch.blocks.iter_mut().flat_map(|block| &mut block.lines);
    for line in lines.chain(&mut sketch.parameters).chain([&mut sketch.opening]).filter(|line| line.has(from)) {
        drop_range(line);
        for at in Vec::from_iter(line.operands().filter(|operand| operand.1 == from).map(|operand| operand.0)) {
            let Ok(number) = line.word(at).parse::<i128>() else { continue };
            let moved = [(old, new), (!old, !new)].into_iter().find(|end| old > 3 && number.abs_diff(end.0) <= 1);
            line.0[at] = literal(to, moved.map_or(number, |(old, new)| new.wrapping_add(number - old)));
        }
        for word in &mut line.0 {
            match word.strip_suffix(&suffix) {
                Some(stem) if word.starts_with('@') => *word = format!("{stem}.{to}"),
                _ if word == from => *word = to.into(),
                _ => {}
            }
        }
    }
    Some(())
}

impl Editor {
    /// A line, one of its operands with its type, and where a value for that would be computed.
    fn slot(&mut self, wanted: impl Fn(&str) -> bool) -> Option<(Place, usize, String, Place)> {
        let is_wanted = |line: &Line, at| wanted(line.word(at));
        let place = self.place(|line| line.operands().any(|(at, _)| is_wanted(line, at)))?;
        let line = self.sketch.line(place).clone();
        let (at, ty) = self.dice.choice(Vec::from_iter(line.operands().filter(|&(at, _)| is_wanted(&line, at))))?;
        let home = if line.opcode() == "phi" { end_of(self.sketch.block_named(line.word(at + 2))?) } else { place };
        // A condition that is replaced takes most of the loop with it.
        (ty != "i1" || self.one_in(5)).then(|| (place, at, ty.into(), home))
    }

    /// Sets a word of the line that has this result, or else of the one at the place. A phi moves when others are added.
    fn set_operand(
        &mut self,
        place: Place,
        at: usize,
        value: impl FnOnce(&mut Editor, &str) -> Option<String>,
    ) -> Option<()> {
        let before = self.sketch.line(place).clone();
        let value = value(self, before.word(at)).filter(|value| value != before.word(at))?;
        let line = match before.result() {
            Some(name) => self.sketch.lines_mut().find(|line| line.result() == Some(name))?,
            None => self.sketch.line(place),
        };
        *line.0.get_mut(at)? = value;
        Some(())
    }

    fn replace_operand(&mut self) -> Option<()> {
        let (place, at, ty, home) = self.slot(|_| true)?;
        self.set_operand(place, at, |editor, _| Some(editor.operand(home, &ty)))
    }

    fn wrap_operand(&mut self) -> Option<()> {
        let (place, at, ty, home) = self.slot(|word| word.starts_with('%'))?;
        self.set_operand(place, at, |editor, old| editor.derived(home, &ty, old))
    }

    fn make_operand_move(&mut self) -> Option<()> {
        let (place, at, ty, home) = self.slot(|_| true)?;
        self.set_operand(place, at, |editor, _| editor.counter(home, &ty))
    }

    /// Changes many constants and flags at once, often in a type so narrow that they have few values.
    fn scramble(&mut self) -> Option<()> {
        let (from, to) = (self.slot(|_| true)?.2, self.pick(&["i2", "i3"]));
        if from != "i1" && self.dice.bool() {
            retype(&mut self.sketch, &from, to);
        }
        for _ in 0..self.dice.u8(2..5) {
            self.change_constant();
            if self.dice.bool() {
                self.change_flags();
            }
        }
        Some(())
    }

    /// Leaves a constant to run time, but keeps something known of it.
    fn loosen_constant(&mut self) -> Option<()> {
        let (place, at, ty, _) = self.slot(|word| !word.starts_with('%'))?;
        self.set_operand(place, at, |editor, old| {
            let (number, any) = (old.parse::<i128>().ok()?, editor.parameter(&ty)?);
            let text = match editor.dice.u8(..6) {
                0 => format!("and {ty} {any}, {old}"),
                1 => format!("or {ty} {any}, {old}"),
                2 => format!("shl {ty} {any}, 1"),
                3 => format!("shl {ty} {old}, {any}"),
                _ => {
                    let ends = [editor.dice.i128(-2..=0), editor.dice.i128(1..=3)];
                    let [low, high] = ends.map(|by| literal(&ty, number.wrapping_add(by)));
                    let range = if low == high { String::new() } else { format!("range({ty} {low}, {high})") };
                    *editor.sketch.parameters.last_mut()? = Line::new(&format!("{ty} {range} {any}"));
                    return Some(any);
                }
            };
            Some(editor.emit(end_of(0), &text))
        })
    }

    fn change_constant(&mut self) -> Option<()> {
        let (place, at, ty, _) = self.slot(|word| !word.starts_with('%'))?;
        self.set_operand(place, at, |editor, old| {
            let old = old.parse::<i128>().ok()?;
            let near =
                editor.pick(&[old.wrapping_neg(), old.wrapping_add(1), old.wrapping_sub(1), old.wrapping_mul(2)]);
            Some(if editor.dice.bool() { literal(&ty, near) } else { editor.constant(&ty) })
        })
    }

    fn change_operation(&mut self) -> Option<()> {
        let groups_of = |word: &str| Vec::from_iter(ALIKE.iter().filter(|group| group.contains(&word)));
        let position =
            |line: &Line| line.0.iter().take(5).position(|word| ALIKE.iter().any(|group| group.contains(&&**word)));
        let place = self.place(|line| position(line).is_some())?;
        let line = self.sketch.line(place);
        let (at, dice) = (position(line)?, &mut self.dice);
        let group = dice.choice(groups_of(line.word(at)))?;
        line.0[at] = dice.choice(*group).filter(|&&word| word != line.word(at))?.to_string();
        mend_flags(line);
        Some(())
    }

    /// Writes a mask or a shift as arithmetic, most often with a constant that is no power of two.
    fn respell(&mut self) -> Option<()> {
        let amount = |line: &Line| line.0.last()?.parse::<u8>().ok().filter(|&amount| amount < 64).map(i128::from);
        let place =
            self.place(|line| matches!(line.opcode(), "and" | "shl" | "lshr" | "ashr") && amount(line).is_some())?;
        let (error, line) = (self.pick(&[0, 1, 1, -1]), self.sketch.line(place));
        let (opcode, constant) = match (line.opcode(), amount(line)?) {
            ("and", mask) => ("urem", mask + 1),
            ("shl", amount) => ("mul", 1 << amount),
            (shift, amount) => (if shift == "lshr" { "udiv" } else { "sdiv" }, 1 << amount),
        };
        let constant = literal(line.typed_name()?.0, constant + error);
        (line.0[2], *line.0.last_mut()?) = (opcode.into(), constant);
        Some(())
    }

    fn change_flags(&mut self) -> Option<()> {
        let place = self.place(|line| line.result().is_some() && !flags_for(line.opcode()).is_empty())?;
        let line = self.sketch.line(place);
        let (old, flags) = (line.0.clone(), self.dice.choice(flags_for(line.opcode()))?);
        line.0.retain(|word| !FLAGS.contains(&&**word));
        line.0.splice(3..3, flags.split_whitespace().map(String::from));
        (line.0 != old).then_some(())
    }

    /// Leaves the flags of an instruction to a copy of it, which need not be used.
    fn move_flags_to_twin(&mut self) -> Option<()> {
        let place = self.place(|line| line.result().is_some() && FLAGS.iter().any(|flag| line.has(flag)))?;
        let twin = Line(self.sketch.line(place).0[2..].to_vec()).to_string();
        self.sketch.line(place).0.retain(|word| !FLAGS.contains(&&**word));
        self.emit(place, &twin);
        Some(())
    }

    /// Swaps the two operands of an instruction, or the two targets of a branch.
    fn swap_operands(&mut self) -> Option<()> {
        let pair = |line: &Line| {
            let positions = match line.opcode() {
                "br" => Vec::from_iter(line.targets()),
                "phi" | "store" | "getelementptr" => Vec::new(),
                opcode => line.operands().skip(usize::from(opcode == "select")).map(|operand| operand.0).collect(),
            };
            <[usize; 2]>::try_from(positions).ok()
        };
        let place = self.place(|line| pair(line).is_some())?;
        let [first, second] = pair(self.sketch.line(place))?;
        self.sketch.line(place).0.swap(first, second);
        Some(())
    }

    /// Reads everything under the other sign.
    fn swap_signs(&mut self) -> Option<()> {
        for line in self.sketch.lines_mut().filter(|line| line.opcode() != "getelementptr") {
            for word in &mut line.0 {
                let (stem, rest) =
                    word.split_at(word.rfind('.').filter(|_| word.starts_with('@')).unwrap_or(word.len()));
                let twin =
                    SIGNED_TWINS.iter().find_map(|twins| Some(twins[1 - twins.iter().position(|&twin| twin == stem)?]));
                if let Some(twin) = twin {
                    *word = format!("{twin}{rest}");
                }
            }
            mend_flags(line);
        }
        Some(())
    }

    fn fix_parameter(&mut self) -> Option<()> {
        let (ty, name) = self.known(end_of(0), |ty| ty != "ptr")?;
        let constant = self.constant(&ty);
        let uses = self.sketch.lines_mut().flat_map(|line| line.0.iter_mut().skip(1));
        uses.filter(|word| **word == name).for_each(|word| word.clone_from(&constant));
        Some(())
    }

    fn change_parameter(&mut self) -> Option<()> {
        let index = self.dice.choice(0..self.sketch.parameters.len())?;
        let (ty, name) =
            self.sketch.parameters[index].typed_name().map(|(ty, name)| (ty.to_owned(), name.to_owned()))?;
        let [low, high] = [(); 2].map(|()| self.constant(&ty));
        let promise = match self.dice.u8(..6) {
            0 => String::new(),
            1 => "noundef".into(),
            _ if ty == "ptr" => self.pick(&["noalias", "nonnull", "dereferenceable(4)"]).into(),
            _ if low == high || ty == "i1" => return None,
            _ => format!("{} range({ty} {low}, {high})", self.pick(&["", "noundef"])),
        };
        self.sketch.parameters[index] = Line::new(&format!("{ty} {promise} {name}"));
        Some(())
    }

    /// Adds or drops a promise that loops end or that callees return.
    fn change_progress(&mut self) -> Option<()> {
        let word = self.pick(&["mustprogress", "mustprogress", "mustprogress", "willreturn", "nounwind"]);
        if let Some(place) = self.place(|line| line.has("!llvm.loop")).filter(|_| self.dice.bool()) {
            let line = self.sketch.line(place);
            line.0.truncate(line.0.iter().position(|word| word.starts_with('!'))? - 1);
        } else if self.sketch.attributes.has(word) {
            self.sketch.attributes.0.retain(|other| other != word);
        } else if word != "mustprogress" && self.sketch.around[1].contains(word) {
            self.sketch.around[1] = self.sketch.around[1].replacen(word, "", 1);
        } else {
            self.sketch.attributes.0.insert(0, word.into());
        }
        Some(())
    }

    fn change_width(&mut self) -> Option<()> {
        let (_, _, from, _) = self.slot(|_| true)?;
        let to = if self.one_in(8) { self.pick(&["i8", "i16", "i64", "i128"]) } else { self.pick(&NARROW_TYPES) };
        (from != "i1" && from != to).then_some(())?;
        retype(&mut self.sketch, &from, to)
    }

    /// Changes the length of an array that starts as zeros, or that is on the stack.
    fn resize_object(&mut self) -> Option<()> {
        let length = self.pick(&[1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 255, 256, 300]);
        if let Some(place) =
            self.place(|line| line.opcode() == "alloca" && line.word(5) == "x").filter(|_| self.dice.bool())
        {
            self.sketch.line(place).0[4] = length.to_string();
            return Some(());
        }
        let text = &mut self.sketch.around[1];
        let end = self.dice.choice(Vec::from_iter(text.match_indices("] zeroinitializer")))?.0;
        let (start, end) = (text[..end].rfind('[')? + 1, text[..end].rfind(" x ")?);
        (start < end).then(|| text.replace_range(start..end, &length.to_string()))
    }

    /// Moves a line down, to before its first use at the latest.
    fn move_line(&mut self) -> Option<()> {
        let place = self.gap().filter(|place| place.from_end > 1)?;
        let index = self.sketch.index(place);
        let lines = &mut self.sketch.blocks[place.block].lines[index..][..place.from_end];
        let free = lines[1..].iter().take_while(|line| lines[0].result().is_none_or(|name| !line.has(name))).count();
        lines[..=self.dice.choice(1..free + 1)?].rotate_left(1);
        Some(())
    }

    /// Drops a statement, or puts one of the operands of an instruction in the place of its result.
    fn drop_line(&mut self) -> Option<()> {
        let place = self.place(|_| true).filter(|place| place.from_end > 0)?;
        let (index, line) = (self.sketch.index(place), self.sketch.line(place).clone());
        if line.result().is_some() {
            let (ty, name) = line.typed_name()?;
            let (at, _) = self.dice.choice(Vec::from_iter(line.operands().filter(|operand| operand.1 == ty)))?;
            (line.opcode() != "phi" || at == line.operands().next()?.0).then_some(())?;
            let uses = self.sketch.lines_mut().flat_map(|line| &mut line.0).filter(|word| *word == name);
            uses.for_each(|word| *word = line.word(at).into());
        }
        self.sketch.blocks[place.block].lines.remove(index);
        Some(())
    }

    fn drop_edge(&mut self) -> Option<()> {
        let place = self.place(|line| line.opcode() == "br" && line.word(1) == "i1")?;
        let (kept, line) = (self.pick(&[5, 8]), self.sketch.line(place));
        *line = Line::new(&format!("br label {}", line.word(kept)));
        self.sketch.drop_dead_blocks();
        self.sketch.drop_dead_code();
        Some(())
    }
}

/// `text` with the 32-bit and 64-bit integers of its first function made so narrow that runs reach their ends.
pub fn narrowed(text: &str, seed: u64) -> Option<String> {
    let mut sketch = Sketch::new(text, |_| 0).filter(|_| text.contains("i32") || text.contains("i64"))?;
    let [half, whole] = [["i4", "i8"], ["i3", "i6"], ["i4", "i5"], ["i6", "i8"]][seed as usize % 4];
    retype(&mut sketch, "i32", half)?;
    retype(&mut sketch, "i64", whole)?;
    Some(sketch.finish())
}

/// `text` without what its first function computes or declares in vain.
pub fn tidied(text: &str) -> Option<String> {
    let mut sketch = Sketch::new(text, |_| 0)?;
    sketch.drop_dead_code();
    Some(sketch.finish())
}

/// `text` with a few changes to one of its functions, unless that is large. The result may be invalid.
pub fn varied(text: &str, seed: u64) -> Option<String> {
    let mut dice = Rng::with_seed(seed);
    let mut editor = Editor { sketch: Sketch::new(text, |count| dice.usize(..count))?, dice };
    if editor.dice.bool() {
        editor.sketch.drop_dead_code();
    }
    let (total, mut left) =
        (CHANGES.iter().map(|change| change.0).sum::<u32>(), editor.pick(&[1, 1, 1, 2, 2, 2, 3, 4]));
    for _ in 0..32 {
        let mut draw = Some(editor.dice.u32(..total));
        let (_, change) = CHANGES.iter().find(|(weight, _)| {
            draw = draw.and_then(|draw| draw.checked_sub(*weight));
            draw.is_none()
        })?;
        left -= i32::from(change(&mut editor).is_some());
        if left == 0 {
            break;
        }
    }
    Some(editor.sketch.finish())
}
