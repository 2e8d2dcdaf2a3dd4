//! The helpers with which a test runs a future.

use sbst::abi::{NEVER_WOKEN, NOT_WAITING};

use super::helpers::helper;
use crate::analysis::{Catalogue, Library};
use crate::model::{Piece, Template};

/// Pins `future`, and makes a `context` whose waker sends to `woken`.
const CONTEXT: &str = "struct Signal($(sync::mpsc::Sender)<()>); \
    impl $(task::Wake) for Signal { fn wake(self: $(sync::Arc)<Self>) { let _ = self.0.send(()); } } \
    let (signal, woken) = $(sync::mpsc::channel)(); \
    let waker = $(task::Waker)::from($(sync::Arc)::new(Signal(signal))); \
    let mut context = $(task::Context)::from_waker(&waker); \
    let mut future = $(boxed::Box)::pin(future);";

/// A call that gives the output of a future. `is_lazy` says that making the future runs no code.
pub fn run(future: &Template, is_lazy: bool, catalogue: &Catalogue) -> Template {
    match on_tokio(catalogue) {
        // What starts a timer or a task before it returns has to be inside the runtime already.
        Some(block_on) if !is_lazy => Template::new("$$(async { $$.await })", &[&block_on, future]),
        block_on => Template::new("$$($$)", &[&block_on.unwrap_or_else(on_this_thread), future]),
    }
}

/// A future of the first `most` items of a stream.
pub fn items(stream: &Template, most: usize, catalogue: &Catalogue) -> Option<Template> {
    const HOMES: [&str; 5] =
        ["futures", "futures_core", "futures_util", "futures_lite", "tokio_stream"];
    let home = HOMES.into_iter().find_map(|name| catalogue.libraries.get(name))?;
    let notation = format!(
        "async fn $$<S: $$>(stream: S) -> $(vec::Vec)<S::Item> {{ \
         let mut stream = $(boxed::Box)::pin(stream); let mut items = $(vec::Vec)::new(); \
         while items.len() < {most} {{ \
         match $(future::poll_fn)(|context| stream.as_mut().poll_next(context)).await {{ \
         Some(item) => items.push(item), None => break }} }} items }}"
    );
    let parts = [&Piece::Declared.into(), &Piece::Item(home.item(&["Stream"])).into()];
    let helper = Template::declared(
        "first_items",
        "Takes items from a stream, which may have no end.",
        Template::new(&notation, &parts),
        false,
    );
    Some(Template::new("$$($$)", &[&helper, stream]))
}

/// A call that passes if a future comes to a wait that nothing ends. There is none under tokio,
/// whose futures wait for their runtime.
pub fn assert_waits(future: &Template, catalogue: &Catalogue) -> Option<Template> {
    tokio(catalogue).is_none().then_some(())?;
    let notation = format!(
        "fn $$(future: impl $(future::Future)) {{ {CONTEXT} \
         loop {{ $[assert](future.as_mut().poll(&mut context).is_pending(), \"{NOT_WAITING}\"); \
         if woken.try_recv().is_err() {{ return; }} }} }}"
    );
    let purpose = "Polls a future until nothing wakes it, and fails if it ends.";
    Some(Template::new("$$($$)", &[&helper("assert_waits", purpose, &notation, false), future]))
}

/// It waits for less than the timeout of a call, so a future that nothing wakes is no hang.
fn on_this_thread() -> Template {
    let notation = format!(
        "fn $$<F: $(future::Future)>(future: F) -> F::Output {{ {CONTEXT} \
         loop {{ match future.as_mut().poll(&mut context) {{ \
         $(task::Poll)::Ready(output) => return output, \
         $(task::Poll)::Pending => woken.recv_timeout($(time::Duration)::from_millis(900)).expect(\"{NEVER_WOKEN}\"), \
         }} }} }}"
    );
    helper("block_on", "Runs a future to its end on this thread.", &notation, false)
}

fn tokio(catalogue: &Catalogue) -> Option<&Library> {
    catalogue.libraries.get("tokio").filter(|it| it.has("rt"))
}

fn on_tokio(catalogue: &Catalogue) -> Option<Template> {
    let tokio = tokio(catalogue)?;
    let item = |path: &[&str]| Template::from(Piece::Item(tokio.item(path)));
    // Paused time jumps to the next timer. So a year is only reached by a wait that nothing ends.
    let (purpose, options, call) = match (tokio.has("time"), tokio.has("test-util")) {
        (true, true) => (
            "Runs a future to its end on tokio, where time passes only when all tasks wait.",
            ".enable_time().start_paused(true)",
            format!(
                "let year = $(time::Duration)::from_secs(365 * 24 * 3600); \
                 runtime.block_on(async {{ $$(year, future).await }}).expect(\"{NEVER_WOKEN}\")"
            ),
        ),
        (has_time, _) => (
            "Runs a future to its end on tokio.",
            if has_time { ".enable_time()" } else { "" },
            "runtime.block_on(future)".into(),
        ),
    };
    let build = format!("$$::new_current_thread(){options}.build().unwrap()");
    let build = Template::new(&build, &[&item(&["runtime", "Builder"])]);
    let call = Template::new(&call, &[&item(&["time", "timeout"])]);
    // All the calls of a test share the runtime, as a task that one spawns may serve the next.
    let in_test = Template::new(
        "$[thread_local] {\n        static RUNTIME: &'static $$ = $(boxed::Box)::leak($(boxed::Box)::new(start()));\n    }\n\
         fn start() -> $$ { $$ } let runtime = RUNTIME.with(|runtime| *runtime);",
        &[&item(&["runtime", "Runtime"]), &item(&["runtime", "Runtime"]), &build],
    );
    let in_harness =
        Template::new("let runtime = crate::__sbst::harness::for_this_call(|| $$);", &[&build]);
    let parts = [&Piece::Declared.into(), &Piece::Either { in_test, in_harness }.into(), &call];
    let notation = "fn $$<F: $(future::Future)>(future: F) -> F::Output { $$ $$ }";
    Some(Template::declared("block_on", purpose, Template::new(notation, &parts), false))
}

/// A call that is made inside tokio's runtime, though it is not async.
pub fn inside_the_runtime(call: &Template, catalogue: &Catalogue) -> Option<Template> {
    let pause = Piece::Item(tokio(catalogue)?.item(&["task", "yield_now"])).into();
    let declaration = Template::new(
        "fn $$<T>(call: impl FnOnce() -> T) -> T { $$(async { let result = call(); $$().await; result }) }",
        &[&Piece::Declared.into(), &on_tokio(catalogue)?, &pause],
    );
    let purpose = "Makes a call on tokio, and lets the tasks that it spawns start.";
    Some(Template::new(
        "$$(|| $$)",
        &[&Template::declared("on_runtime", purpose, declaration, false), call],
    ))
}
