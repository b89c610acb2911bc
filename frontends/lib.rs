//! A loop analyzer for LLVM IR, driven by rule files.

#[path = "../engine/mod.rs"]
pub mod engine;
pub mod generate;
pub mod llvm;
