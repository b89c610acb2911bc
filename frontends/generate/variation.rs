//! Small changes to a module, which turn a loop that a rule is about into its near misses.

use fastrand::Rng;

use super::expressions::PREDICATES;

/// Words that may stand in for each other.
const ALIKE: [&[&str]; 10] = [
    &PREDICATES,
    &["add", "sub"],
    &["shl", "mul"],
    &["lshr", "ashr", "udiv", "sdiv"],
    &["urem", "srem"],
    &["and", "or", "xor"],
    &["zext", "sext"],
    &["nuw", "nsw"],
    &["true", "false"],
    &["umin", "umax", "smin", "smax"],
];
const PROMISES: [&str; 14] = [
    "nuw",
    "nsw",
    "nusw",
    "inbounds",
    "exact",
    "disjoint",
    "nneg",
    "samesign",
    "noundef",
    "noalias",
    "mustprogress",
    "willreturn",
    "nounwind",
    "nonnull",
];

/// The words of `text` and what lies between them, in order.
fn pieces(text: &str) -> Vec<String> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#._-".contains(byte) || !byte.is_ascii();
    let runs = text.as_bytes().chunk_by(|left, right| is_in_word(left) == is_in_word(right));
    runs.map(|run| String::from_utf8_lossy(run).into_owned()).collect()
}

/// `text` with its 32-bit and 64-bit integers made so narrow that runs reach their ends.
pub fn narrowed(text: &str, seed: u64) -> String {
    let [half, whole] = [[4, 8], [3, 6], [4, 5], [6, 8]][seed as usize % 4];
    let narrow = |word: &str| match word {
        "i32" => format!("i{half}"),
        "i64" => format!("i{whole}"),
        "2147483647" | "2147483646" => format!("{}", (1 << (half - 1)) - 1 - i32::from(word.ends_with('6'))),
        "-2147483648" => format!("{}", -(1 << (half - 1))),
        _ if word.starts_with("@llvm.") => {
            word.replace(".i32", &format!(".i{half}")).replace(".i64", &format!(".i{whole}"))
        }
        _ => word.into(),
    };
    let line = |line: &str| {
        if line.starts_with('!') {
            line.into()
        } else {
            pieces(line).iter().map(|word| narrow(word)).collect::<String>()
        }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// `text` with one of its blocks cut in two: by a call that may not return, a way out, a loop that may not end, or a
/// path that goes round its test.
fn interrupted(text: &str, dice: &mut Rng) -> Option<String> {
    const ROLL: &str = "  %roll = call i64 @rolls()\n  %rare = icmp eq i64 %roll, 3";
    let mut lines: Vec<_> = text.lines().map(String::from).collect();
    let branches: Vec<_> = (0..lines.len()).filter(|&line| lines[line].trim_start().starts_with("br ")).collect();
    let branch = dice.choice(branches).filter(|_| !text.contains("@interrupts"))?;
    let label = lines[..branch].iter().rposition(|line| line.ends_with(':'))?;
    let after_phis = label + 1 + lines[label + 1..].iter().take_while(|line| line.contains(" = phi ")).count();
    let as_incoming = format!("%{} ]", lines[label].trim_end_matches(':'));
    let targets: Vec<String> =
        lines[branch].split(", label %").skip(1).flat_map(|rest| rest.split(',').take(1)).map(String::from).collect();
    let skipped_to = dice.choice(targets).filter(|_| dice.bool());
    let inserted = match (&skipped_to, dice.u8(..3)) {
        (Some(target), _) => {
            lines[branch] =
                format!("{},", lines[branch]).replace(&format!("%{target},"), "%skip,").trim_end_matches(',').into();
            format!("{ROLL}\n  br i1 %rare, label %skip, label %rest\nskip:\n  br label %{target}\nrest:")
        }
        (None, 0) => "  call void @interrupts()\n  br label %rest\nrest:".into(),
        (None, 1) => format!("{ROLL}\n  br i1 %rare, label %out, label %rest\nout:\n  ret void\nrest:"),
        (None, _) => format!("{ROLL}\n  br label %stall\nstall:\n  br i1 %rare, label %stall, label %rest\nrest:"),
    };
    let mut predecessor = "%rest ]";
    for line in &mut lines {
        if let Some(block) = line.strip_suffix(':') {
            predecessor = if skipped_to.as_deref() == Some(block) { "%skip ]" } else { "%rest ]" };
        }
        *line = line.replace(&as_incoming, predecessor);
    }
    lines.insert(if skipped_to.is_none() && dice.bool() { after_phis } else { branch }, inserted);
    let declarations =
        "declare void @interrupts()\ndeclare i64 @rolls() nounwind willreturn memory(inaccessiblemem: readwrite)";
    Some(format!("{}\n{declarations}\n", lines.join("\n")))
}

/// `text` with a few changes to its functions. The result may be invalid.
///
/// Most changes make a loop less tame, since flags, guards and constants hide the faults of a rule.
pub fn varied(text: &str, seed: u64) -> String {
    let mut dice = Rng::with_seed(seed);
    let interrupted = (dice.u8(..4) == 0).then(|| interrupted(text, &mut dice)).flatten();
    let mut lines: Vec<_> = interrupted.as_deref().unwrap_or(text).lines().map(pieces).collect();
    let is_promise = |word: &String| PROMISES.contains(&word.as_str());
    if dice.u8(..6) == 0 {
        let of_functions = lines.iter_mut().filter(|line| line.first().is_some_and(|word| word != "declare"));
        of_functions.flatten().filter(|word| is_promise(word)).for_each(String::clear);
    }
    let is_indented = |line: &[String]| line.first().is_some_and(|word| word.starts_with(' '));
    let instructions: Vec<_> = (0..lines.len()).filter(|&line| is_indented(&lines[line])).collect();
    let mut changes = [1, 1, 1, 2, 2, 3][dice.usize(..6)] - u8::from(interrupted.is_some());
    for _ in 0..200 {
        let Some(&line) = dice.choice(&instructions).filter(|_| changes > 0) else { break };
        changes -= u8::from(change(&mut dice, &mut lines, line).is_some());
    }
    lines.iter().map(|line| line.concat() + "\n").collect()
}

fn is_integer_type(word: &str) -> bool {
    word.strip_prefix('i').is_some_and(|bits| bits.parse::<u8>().is_ok())
}

/// Changes a random word of a line, if it is of a kind that can change.
fn change(dice: &mut Rng, lines: &mut [Vec<String>], line: usize) -> Option<()> {
    let header = lines[..line].iter().rposition(|line| line.first().is_some_and(|word| word == "define"))?;
    let (words, at) = (&lines[line], dice.usize(..lines[line].len()));
    let word = |offset: isize| words.get(at.wrapping_add_signed(offset)).map_or("", String::as_str);
    let is_label = word(-2) == "label" || (word(1).starts_with(" ]") && word(0).starts_with('%'));
    let ty = words[..at].iter().rfind(|word| is_integer_type(word) || *word == "ptr");
    let ty = ty.filter(|_| !is_label && word(-2) != "align" && word(2) != "x").cloned();
    lines[line][at] = match (word(0), ty) {
        ("load" | "store", _) if dice.bool() && lines.get(line + 1).is_some_and(|next| next.len() > 4) => {
            lines.swap(line, line + 1);
            return Some(());
        }
        ("label", _) if word(-4) == "i1" && word(4) == "label" && at + 6 < words.len() && dice.u8(..4) == 0 => {
            lines[line].swap(at + 2, at + 6);
            return Some(());
        }
        ("add" | "sub" | "mul" | "shl", _) if dice.u8(..3) > 0 => {
            format!("{} {}", word(0), ["nuw", "nsw"][dice.usize(..2)])
        }
        (promise, _) if PROMISES.contains(&promise) && dice.u8(..3) > 0 => String::new(),
        ("!llvm.loop" | "!tbaa", _) => "!other".into(),
        (other, _) if let Some(group) = ALIKE.iter().find(|group| group.contains(&other)) => {
            (*dice.choice(*group)?).into()
        }
        (operand, Some(ty)) if operand.starts_with('%') || operand.parse::<i64>().is_ok() => {
            let (operand, is_in_phi) = (operand.to_owned(), words.iter().any(|word| word == "phi"));
            other_operand(dice, &mut lines[header..line], &operand, &ty, is_in_phi)?
        }
        _ => return None,
    };
    Some(())
}

/// Something to stand where `operand` does, after the `earlier` lines of a function. It may be a new argument.
fn other_operand(
    dice: &mut Rng,
    earlier: &mut [Vec<String>],
    operand: &str,
    ty: &str,
    is_in_phi: bool,
) -> Option<String> {
    let has_type = |line: &&Vec<String>| {
        line.iter().find(|word| is_integer_type(word) || *word == "ptr").is_some_and(|first| first == ty)
    };
    let is_uncast = |line: &&Vec<String>| !line.iter().any(|word| word == "to" || word == "icmp");
    let results =
        earlier[1..].iter().filter(has_type).filter(is_uncast).filter_map(|line| line.get(1)).filter(|_| !is_in_phi);
    let arguments = earlier[0]
        .iter()
        .filter(|word| word.starts_with('%') || is_integer_type(word) || *word == "ptr")
        .collect::<Vec<_>>();
    let arguments = arguments.windows(2).filter(|pair| pair[0] == ty).map(|pair| pair[1]);
    let named: Vec<_> = arguments.chain(results).filter(|name| name.starts_with('%')).cloned().collect();
    match (operand.parse::<i64>(), dice.u8(..8)) {
        (Ok(_), 0..=2) | (Err(_), 0) if !earlier[0].iter().any(|word| word == "%extra") => {
            let opening = earlier[0].iter_mut().find(|word| word.starts_with('('))?;
            *opening = format!("({ty} %extra{}{}", if opening.contains(')') { "" } else { ", " }, &opening[1..]);
            Some("%extra".into())
        }
        (_, 0..=2) => dice.choice(named),
        (Ok(number), 3..=6) => {
            Some([number.wrapping_neg(), number.wrapping_add(1), number.wrapping_sub(1)][dice.usize(..3)].to_string())
        }
        (Ok(_), _) => Some(dice.i8(-8..9).to_string()),
        (Err(_), 3) if ty == "i1" => Some(dice.bool().to_string()),
        (Err(_), 3) if ty != "ptr" => Some(dice.i8(-2..5).to_string()),
        _ => None,
    }
}
