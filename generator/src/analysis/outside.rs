//! Finds the implementations of the crate's traits that use the clock, files, the network or the
//! like. No test can have such a call, so a double takes their place.

use super::catalogue::Catalogue;
use super::source::Sources;
use super::syntax::tokens;
use crate::model::Owner;

/// How code names what is outside the process, with no space between its tokens.
const OUTSIDE: [&str; 14] = [
    "::now()",
    ".elapsed()",
    "fs::",
    "File::",
    "OpenOptions::",
    "env::var",
    "Command::new",
    "TcpStream::",
    "TcpListener::",
    "UdpSocket::",
    "stdin()",
    "thread_rng()",
    "rand::rng()",
    "rand::random",
];

impl Catalogue {
    pub fn mark_outside_impls(&mut self, sources: &Sources) {
        for function in &self.functions {
            let Owner::TraitImpl { on, of } = &function.owner else { continue };
            let is_own = of.name.starts_with("crate::");
            let Some(body) = is_own.then(|| sources.code_of(function)).flatten() else { continue };
            let code: String =
                tokens(body).into_iter().flatten().map(|token| token.meaning).collect();
            if OUTSIDE.iter().any(|name| code.contains(name)) {
                let blocks =
                    self.impls.iter_mut().filter(|it| it.on == *on && it.of.name == of.name);
                blocks.for_each(|block| block.touches_the_outside = true);
            }
        }
    }
}
