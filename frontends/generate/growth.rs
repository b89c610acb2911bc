//! Changes that add to a function: operands, counters, guards and paths.

use fastrand::Rng;

use super::expressions::PREDICATES;
use super::sketch::{Block, Line, Place, Sketch, bits_of, literal};

/// More parameters than this would have too many values to be tried.
const MAX_PARAMETERS: usize = 4;
pub const NARROW_TYPES: [&str; 10] = ["i1", "i2", "i2", "i3", "i3", "i3", "i4", "i4", "i5", "i6"];

/// A function that is being changed. Each change gives up with `None` if the function has no place for it.
pub struct Editor {
    pub sketch: Sketch,
    pub dice: Rng,
}

pub fn end_of(block: usize) -> Place {
    Place { block, from_end: 0 }
}

impl Editor {
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.dice.usize(..options.len())].clone()
    }

    pub fn one_in(&mut self, count: u8) -> bool {
        self.dice.u8(..count) == 0
    }

    fn fresh(&mut self, stem: &str) -> String {
        let is_taken = |name: &String| {
            self.sketch.block_named(name).is_some()
                || self.sketch.lines().any(|line| line.word(0) == name)
                || self.sketch.parameters.iter().any(|parameter| parameter.has(name))
        };
        (1..).map(|number| format!("%{stem}{number}")).find(|name| !is_taken(name)).unwrap_or_default()
    }

    /// One of the lines that are `wanted`.
    pub fn place(&mut self, wanted: impl Fn(&Line) -> bool) -> Option<Place> {
        let mut places = Vec::new();
        for (block, Block { lines, .. }) in self.sketch.blocks.iter().enumerate() {
            let lines = lines.iter().rev().enumerate().filter(|(_, line)| wanted(line));
            places.extend(lines.map(|(from_end, _)| Place { block, from_end }));
        }
        self.dice.choice(places)
    }

    /// A line that something may be put in front of.
    pub fn gap(&mut self) -> Option<Place> {
        self.place(|line| !matches!(line.opcode(), "phi" | "landingpad" | "ret" | "unreachable"))
    }

    pub fn emit(&mut self, place: Place, text: &str) -> String {
        let name = self.fresh("x");
        self.sketch.insert(place, &format!("{name} = {text}"));
        name
    }

    pub fn constant(&mut self, ty: &str) -> String {
        let (least, any) = (i128::MIN >> 128u32.saturating_sub(bits_of(ty).unwrap_or(128)), self.dice.i128(-16..16));
        let quarter = (least >> 1).wrapping_neg();
        literal(
            ty,
            self.pick(&[0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, 4, least, !least, least + 1, quarter, any, any, any]),
        )
    }

    pub fn flags(&mut self) -> &'static str {
        self.pick(&["", "", "", "nuw", "nsw", "nuw", "nsw", "nuw nsw"])
    }

    pub fn parameter(&mut self, ty: &str) -> Option<String> {
        let name = self.fresh("p");
        (self.sketch.parameters.len() < MAX_PARAMETERS).then(|| {
            self.sketch.parameters.push(Line::new(&format!("{ty} {name}")));
            name
        })
    }

    /// The type and the name of a value that is there at the place. Late ones are the likelier.
    pub fn known(&mut self, place: Place, wanted: impl Fn(&str) -> bool) -> Option<(String, String)> {
        let mut known = self.sketch.available(place);
        known.retain(|(ty, _)| wanted(ty));
        let count = Some(known.len()).filter(|&count| count > 0)?;
        let (ty, name) =
            known[if self.dice.bool() { self.dice.usize(..count) } else { self.dice.usize(count / 2..count) }];
        Some((ty.into(), name.into()))
    }

    /// A constant or a value that is there at the place, or else a new parameter.
    pub fn simple_operand(&mut self, place: Place, ty: &str) -> String {
        let found = match self.dice.u8(..10) {
            0..=3 if ty != "ptr" => None,
            4..=5 => self.parameter(ty),
            _ => self.known(place, |other| other == ty).map(|known| known.1).or_else(|| self.parameter(ty)),
        };
        found.unwrap_or_else(|| self.constant(ty))
    }

    /// Any value of the type, which may be computed in front of the place.
    pub fn operand(&mut self, place: Place, ty: &str) -> String {
        let place = if place.block > 0 && self.one_in(3) { end_of(0) } else { place };
        let made = match self.dice.u8(..20) {
            _ if ty == "i1" && !self.one_in(4) => self.comparison(place),
            0..=2 => {
                let from = self.simple_operand(place, ty);
                self.derived(place, ty, &from)
            }
            3 if ty != "ptr" => Some(self.unpredictable(place, ty)),
            4 => self.counter(place, ty),
            5 => self
                .known(place, |other| other != ty && bits_of(other).is_some())
                .and_then(|(from, name)| self.cast(place, &from, &name, ty)),
            _ => None,
        };
        made.unwrap_or_else(|| self.simple_operand(place, ty))
    }

    fn unpredictable(&mut self, place: Place, ty: &str) -> String {
        self.emit(place, &format!("call {ty} @any.{ty}()"))
    }

    pub fn cast(&mut self, place: Place, from: &str, value: &str, to: &str) -> Option<String> {
        let opcode = match bits_of(from)?.cmp(&bits_of(to)?) {
            std::cmp::Ordering::Less => self.pick(&["zext", "zext", "sext", "sext", "zext nneg"]),
            std::cmp::Ordering::Equal => return Some(value.into()),
            std::cmp::Ordering::Greater => "trunc",
        };
        Some(self.emit(place, &format!("{opcode} {from} {value} to {to}")))
    }

    /// Something computed from `value`.
    pub fn derived(&mut self, place: Place, ty: &str, value: &str) -> Option<String> {
        let other = if self.one_in(5) { self.operand(place, ty) } else { self.simple_operand(place, ty) };
        let text = match self.dice.u8(..20) {
            _ if ty == "ptr" => {
                let (ty, index) = self.known(place, |ty| bits_of(ty) > Some(1))?;
                let (flags, index) =
                    (self.pick(&["", "inbounds", "nuw"]), if self.dice.bool() { index } else { self.constant(&ty) });
                format!("getelementptr {flags} i8, ptr {value}, {ty} {index}")
            }
            0..=7 => format!("{} {} {ty} {value}, {other}", self.pick(&["add", "add", "sub"]), self.flags()),
            8..=9 => format!("{} {} {ty} {value}, {other}", self.pick(&["mul", "mul", "shl"]), self.flags()),
            10 => format!("sub {} {ty} {other}, {value}", self.flags()),
            11..=13 => {
                let opcode = self.pick(&["and", "and", "or", "or", "xor", "lshr", "ashr", "udiv", "sdiv", "urem"]);
                format!("{opcode} {ty} {value}, {other}")
            }
            14..=15 => {
                let name = self.pick(&["umin", "umax", "smin", "smax"]);
                format!("call {ty} @llvm.{name}.{ty}({ty} {value}, {ty} {other})")
            }
            16..=17 => format!("select i1 {}, {ty} {value}, {ty} {other}", self.condition(place)),
            18 => {
                let between = self.pick(&NARROW_TYPES);
                let cast = self.cast(place, ty, value, between)?;
                return self.cast(place, between, &cast, ty);
            }
            _ => format!("freeze {ty} {value}"),
        };
        Some(self.emit(place, &text))
    }

    fn comparison(&mut self, place: Place) -> Option<String> {
        let ty = self.pick(&NARROW_TYPES);
        let counter = if self.one_in(3) { self.counter(place, ty) } else { None };
        let (ty, left) = counter.map(|name| (ty.into(), name)).or_else(|| self.known(place, |ty| ty != "i1"))?;
        let (predicate, right) = (self.pick(&PREDICATES), self.simple_operand(place, &ty));
        let predicate = if self.one_in(6) { "ne" } else { predicate };
        Some(self.emit(place, &format!("icmp {predicate} {ty} {left}, {right}")))
    }

    fn condition(&mut self, place: Place) -> String {
        let compared = if self.one_in(3) { None } else { self.comparison(place) };
        compared.unwrap_or_else(|| self.unpredictable(place, "i1"))
    }

    /// A new phi of a loop that the place is in or after.
    pub fn counter(&mut self, place: Place, ty: &str) -> Option<String> {
        let (edges, dominators) = (self.sketch.edges(), self.sketch.dominators());
        let is_backedge = |(from, to): (usize, usize)| dominators[from] >> to & 1 == 1;
        let headers = edges.iter().filter(|&&edge| is_backedge(edge) && is_backedge((place.block, edge.1)));
        let header = self.dice.choice(Vec::from_iter(headers)).filter(|_| ty != "ptr")?.1;
        let (start, any) = (self.simple_operand(end_of(0), ty), self.simple_operand(end_of(0), ty));
        let (phi, step) = (self.fresh("k"), self.pick(&[literal(ty, 1), literal(ty, 1), literal(ty, -1), any]));
        let (operation, block) =
            (self.pick(&["add", "add", "add nuw", "add nsw", "sub nuw"]), &self.sketch.blocks[header]);
        let first = Place { block: header, from_end: block.lines.len() - 1 - block.phis() };
        let next = self.emit(first, &format!("{operation} {ty} {phi}, {step}"));
        let entry = |&edge: &(usize, usize)| {
            [if is_backedge(edge) { &next } else { &start }, &self.sketch.blocks[edge.0].label].map(String::clone)
        };
        let mut line = Line::new(&format!("{phi} = phi {ty}"));
        line.set_incoming(&Vec::from_iter(edges.iter().filter(|edge| edge.1 == header).map(entry)));
        self.sketch.blocks[header].lines.insert(0, line);
        Some(if self.one_in(3) { next } else { phi })
    }

    /// Lets control go on only where some comparison holds, most often on entry.
    pub fn add_guard(&mut self) -> Option<()> {
        let place = if self.one_in(4) { self.gap()? } else { end_of(0) };
        let condition = self.comparison(place)?;
        self.sketch.insert(place, &format!("call void @llvm.assume(i1 {condition})"));
        Some(())
    }

    /// Makes a branch depend on a second condition.
    pub fn connect(&mut self) -> Option<()> {
        let place = self.place(|line| line.opcode() == "br" && line.word(1) == "i1")?;
        let mut both = [self.sketch.line(place).word(2).to_owned(), self.condition(place)];
        both.rotate_left(self.dice.usize(..2));
        let [first, second] = both;
        let text = match self.dice.u8(..6) {
            0..=1 => format!("and i1 {first}, {second}"),
            2..=3 => format!("select i1 {first}, i1 {second}, i1 false"),
            4 => format!("or i1 {first}, {second}"),
            _ => format!("select i1 {first}, i1 true, i1 {second}"),
        };
        self.sketch.line(place).0[2] = self.emit(place, &text);
        Some(())
    }

    /// Makes a comparison in a type of another width.
    pub fn recast_comparison(&mut self) -> Option<()> {
        let place = self.place(|line| line.opcode() == "icmp")?;
        let line = self.sketch.line(place).clone();
        let &[(left, from), (right, _)] = &Vec::from_iter(line.operands())[..] else { return None };
        let to = format!(
            "i{}",
            bits_of(from)?.checked_add_signed(self.pick(&[-1, 1, 1, 2, 2, 4])).filter(|&bits| bits > 0)?
        );
        for at in [left, right] {
            let is_fresh = !line.word(at).starts_with('%') || self.one_in(4);
            self.sketch.line(place).0[at] =
                if is_fresh { self.simple_operand(place, &to) } else { self.cast(place, from, line.word(at), &to)? };
        }
        self.sketch.line(place).0[left - 1] = to;
        Some(())
    }

    /// A call that may not return, a store, or a value that nothing uses.
    pub fn add_statement(&mut self) -> Option<()> {
        let place = if self.one_in(4) { self.place(|line| line.opcode() == "ret")? } else { self.gap()? };
        let (ty, value) = self.known(place, |ty| ty != "i1")?;
        match self.dice.u8(..4) {
            0 if let Some((_, pointer)) = self.known(place, |ty| ty == "ptr") => {
                self.sketch.insert(place, &format!("store {ty} {value}, ptr {pointer}"));
            }
            1 => _ = self.derived(place, &ty, &value),
            _ => {
                self.sketch.insert(place, "call void @interrupts()");
                if !self.sketch.around.iter().any(|text| text.contains("@interrupts")) {
                    self.sketch.around[1] += "\ndeclare void @interrupts()\n";
                }
            }
        }
        Some(())
    }

    /// A block with one line, after all others.
    fn add_block(&mut self, stem: &str, terminator: &str) -> (usize, String) {
        let label = self.fresh(stem);
        self.sketch.blocks.push(Block { label: label.clone(), lines: vec![Line::new(terminator)] });
        (self.sketch.blocks.len() - 1, label)
    }

    fn end_with(&mut self, block: usize, terminator: &str) {
        *self.sketch.line(end_of(block)) = Line::new(terminator);
    }

    /// Moves the lines from the place on into a new block, and returns that.
    fn split(&mut self, place: Place) -> (usize, String) {
        let (index, (rest, label)) = (self.sketch.index(place), self.add_block("rest", "unreachable"));
        let jump = Line::new(&format!("br label {label}"));
        self.sketch.blocks[rest].lines = self.sketch.blocks[place.block].lines.splice(index.., [jump]).collect();
        let old = self.sketch.blocks[place.block].label.clone();
        let words = self.sketch.lines_mut().filter(|line| line.opcode() == "phi").flat_map(|phi| &mut phi.0);
        words.filter(|word| **word == old).for_each(|word| word.clone_from(&label));
        (rest, label)
    }

    /// Forks a block: to a way out, a cycle that may not end, another value for an operand, or any other block.
    pub fn add_path(&mut self) -> Option<()> {
        let place = self.gap()?;
        let place = if self.one_in(3) { end_of(place.block) } else { place };
        let (fork, own) = (place.block, self.sketch.blocks[place.block].label.clone());
        let (rest, onward) = self.split(place);
        let other = match self.dice.u8(..12) {
            0..=3 if self.sketch.opening.has("void") => self.add_block("out", "ret void").1,
            0..=4 => self.add_cycle(&onward, false),
            5 => {
                let first = self.add_cycle(&onward, true);
                let second = self.sketch.blocks.last()?.label.clone();
                let condition = self.condition(end_of(fork));
                self.end_with(fork, &format!("br i1 {condition}, label {first}, label {second}"));
                return Some(());
            }
            6..=7 => {
                let first = self.sketch.blocks[rest].lines[0].clone();
                let (at, ty) = self.dice.choice(Vec::from_iter(first.operands()))?;
                let (side, label) = self.add_block("side", &format!("br label {onward}"));
                self.end_with(fork, &format!("br i1 true, label {label}, label {onward}"));
                let (value, name) = (self.derived(end_of(side), ty, first.word(at)), self.fresh("m"));
                let value = value.unwrap_or_else(|| self.constant(ty));
                let phi = format!("{name} = phi {ty} [ {value}, {label} ], [ {}, {own} ]", first.word(at));
                self.sketch.blocks[rest].lines[0].0[at] = name;
                self.sketch.blocks[rest].lines.insert(0, Line::new(&phi));
                label
            }
            _ => self.join_any_block(fork, rest)?,
        };
        self.end_with(fork, &format!("br i1 true, label {other}, label {onward}"));
        self.sketch.line(end_of(fork)).0[2] = self.condition(end_of(fork));
        if self.dice.bool() {
            self.sketch.line(end_of(fork)).0.swap(5, 8);
        }
        Some(())
    }

    /// A cycle of one block or of two, which leads to `onward`. Returns its first label.
    fn add_cycle(&mut self, onward: &str, has_two: bool) -> String {
        let (first, label) = self.add_block("spin", "unreachable");
        let back = if has_two { self.add_block("spin", &format!("br label {label}")).1 } else { label.clone() };
        let condition = self.parameter("i1").filter(|_| self.dice.bool());
        let condition = condition.unwrap_or_else(|| self.unpredictable(end_of(first), "i1"));
        self.end_with(first, &format!("br i1 {condition}, label {back}, label {onward}"));
        label
    }

    /// Gives the phis of some block, most often one that `rest` leads to, values for an edge from `fork`.
    fn join_any_block(&mut self, fork: usize, rest: usize) -> Option<String> {
        let anywhere = self.one_in(3);
        let edges = self.sketch.edges().into_iter().filter(|&(from, to)| to != rest && (anywhere || from == rest));
        let target = self.dice.choice(Vec::from_iter(edges))?.1;
        let phis = self.sketch.blocks[target].lines[..self.sketch.blocks[target].phis()].to_vec();
        for phi in phis {
            let ((ty, name), mut incoming) = (phi.typed_name()?, phi.incoming());
            let (known, usual) = (self.sketch.available(end_of(fork)), &incoming.last()?[0]);
            let is_known = |value: &&str| !value.starts_with('%') || known.contains(&(ty, value));
            let value = [usual, name].into_iter().find(is_known).map(String::from).filter(|_| !self.one_in(4));
            let value = value.unwrap_or_else(|| self.simple_operand(end_of(fork), ty));
            incoming.push([value, self.sketch.blocks[fork].label.clone()]);
            self.sketch.lines_mut().find(|line| line.result() == Some(name))?.set_incoming(&incoming);
        }
        Some(self.sketch.blocks[target].label.clone())
    }

    /// Lets a stretch of the function run again, in a loop or in a cycle with two entries.
    pub fn add_repetition(&mut self) -> Option<()> {
        let place = self.gap().filter(|place| place.block > 0)?;
        let (first, start) = self.split(place);
        let last = self.gap().filter(|last| self.sketch.dominators()[last.block] >> first & 1 == 1);
        let last = last.unwrap_or(end_of(first));
        let onward = self.split(last).1;
        let again = self.add_block("again", &format!("br label {start}")).1;
        for (block, other) in [(last.block, &onward), (place.block, &start)].into_iter().take(self.dice.usize(1..=3)) {
            let condition = self.unpredictable(end_of(block), "i1");
            self.end_with(block, &format!("br i1 {condition}, label {again}, label {other}"));
        }
        Some(())
    }

    /// Puts a loop around the whole function.
    pub fn add_outer_loop(&mut self) -> Option<()> {
        let last = self.place(|line| line.opcode() == "ret")?;
        let (done, entry) = (self.split(last).1, self.sketch.blocks[0].label.clone());
        self.end_with(last.block, &format!("br i1 true, label {entry}, label {done}"));
        self.add_block("start", &format!("br label {entry}"));
        self.sketch.blocks.rotate_right(1);
        let (latch, ty) = (end_of(last.block + 1), self.pick(&["i2", "i3"]));
        let (counter, limit) = (self.counter(end_of(1), ty)?, self.simple_operand(end_of(0), ty));
        self.sketch.line(latch).0[2] = self.emit(latch, &format!("icmp ne {ty} {counter}, {limit}"));
        Some(())
    }
}
