//! Times reading, the engine and a whole run, on generated loops or on the IR under `BACKEDGE_CORPUS`.
#![allow(missing_docs)]

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use backedge::batch::Batch;
use backedge::engine::answer::Detail;
use backedge::engine::ir::{Flow, Function, promote};
use backedge::engine::rules::{RuleFile, RuleSet};
use backedge::engine::{Analyzer, Request};
use backedge::llvm::{Arena, Body, Module};
use backedge::report::{self, Format};
use backedge::{Input, Options};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn corpus() -> Vec<Vec<u8>> {
    match std::env::var_os("BACKEDGE_CORPUS") {
        Some(path) => {
            Input::find(&[path], &[]).iter().map(|input| input.load().unwrap().module().text().into()).collect()
        }
        None => (0..200).map(|seed| backedge::generate::module(seed).into()).collect(),
    }
}

fn shipped_rules() -> RuleSet {
    RuleSet::load(&RuleFile::shipped(), &[], &[]).unwrap()
}

/// Outlines each function that may have a loop.
fn each_function(corpus: &[Vec<u8>], mut visit: impl for<'a> FnMut(Function<'a>, &Body<'a>)) {
    let mut arena = Arena::new();
    for module in corpus.iter().map(|text| Module::parse(text).unwrap()) {
        for index in (0..module.functions().len()).filter(|&index| module.may_loop(index)) {
            arena.reset();
            let (function, body) = module.function(index, &arena).unwrap();
            visit(function, body);
        }
    }
}

fn reading(criterion: &mut Criterion) {
    let (corpus, mut group) = (corpus(), criterion.benchmark_group("reading"));
    group.throughput(Throughput::Bytes(corpus.iter().map(|text| text.len() as u64).sum()));
    group.bench_function("entities", |bencher| {
        bencher.iter(|| corpus.iter().filter(|text| Module::parse(text).is_ok()).count())
    });
    group.bench_function("blocks", |bencher| {
        bencher.iter(|| each_function(&corpus, |function, _| drop(black_box(function))))
    });
    group.bench_function("instructions", |bencher| {
        bencher.iter(|| each_function(&corpus, |function, body| body.verify(&function).unwrap()));
    });
}

fn engine(criterion: &mut Criterion) {
    let (corpus, rules, mut group) = (corpus(), shipped_rules(), criterion.benchmark_group("engine"));
    let mut analyzer = Analyzer::new(&rules);
    group.bench_function("load rules", |bencher| bencher.iter(shipped_rules));
    for (name, detail) in [("counts", Detail::Counts), ("loops", Detail::Loops), ("values", Detail::Values)] {
        let request = Request { detail, ..Request::default() };
        let mut one_pass = || {
            let mut spent = Duration::ZERO;
            // Everything is decoded before the clock starts.
            each_function(&corpus, |mut function, body| {
                body.verify(&function).unwrap();
                let started = Instant::now();
                let flow = Flow::new(&function);
                promote(&mut function, &flow);
                black_box(analyzer.analyze(&function, &flow, &request));
                spent += started.elapsed();
            });
            spent
        };
        group.bench_function(name, |bencher| bencher.iter_custom(|passes| (0..passes).map(|_| one_pass()).sum()));
    }
}

fn whole_run(criterion: &mut Criterion) {
    let inputs: Vec<_> = corpus().iter().map(|text| Input::memory("input.ll", text)).collect();
    let options = Options { batch: Batch { jobs: Some(NonZeroUsize::MIN), ..Batch::default() }, ..Options::default() };
    let mut group = criterion.benchmark_group("whole run");
    for (name, format) in [("json", Format::Json), ("text", Format::Text), ("llvm", Format::Llvm)] {
        let run = || report::write(&inputs, &shipped_rules(), &options, format, &mut std::io::sink(), drop).unwrap();
        group.bench_function(name, |bencher| bencher.iter(run));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = reading, engine, whole_run
}
criterion_main!(benches);
