//! The *guard*, which checks each call of a function that a library or a test program imports.
//!
//! It does the work of seccomp where there is none. The sandboxes of other systems only refuse a call,
//! and a test that asserted the error would later have the side effect. A function that no rule names
//! is refused.

mod files;
#[cfg(unix)]
mod folders;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod trampolines;

use std::cell::Cell;
use std::ffi::CString;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::imports::Address;
use super::perturbation::note_effect;
use super::{hooks, limits};
use crate::abi::SideEffect;
use crate::setup::Package;
use trampolines::Call;

/// The functions of standard C that affect nothing outside the process. A stream leads outside only if
/// a rule has let it be opened. A name that ends in `*` stands for the system's own that start so.
const STANDARD: &str = "memchr memrchr memcmp memcpy memmove memmem memset memset_pattern* memalign \
    strcat strncat strchr strrchr strcmp strncmp strcasecmp strncasecmp strcpy strncpy strlcpy strlcat \
    strlen strnlen strspn strcspn strpbrk strstr strdup strndup strerror strerror_r strtok_r \
    strtod strtof strtol strtoll strtoul strtoull wcslen wcsnlen wcscmp wmemchr wmemcmp wmemcpy \
    bcmp bzero bsearch qsort abs labs llabs atof atoi atol atoll free \
    isalnum isalpha isdigit islower isprint ispunct isspace isupper isxdigit tolower toupper \
    abort exit _exit atexit raise signal setjmp _setjmp longjmp _longjmp \
    printf fprintf sprintf snprintf vfprintf vsnprintf sscanf puts putchar fputs fputc fwrite fread \
    fflush fclose ferror feof fseek ftell _Unwind_* \
    ceil* floor* round roundf roundeven* lround* llround* rint* lrint* nearbyint* trunc truncf fabs* fma* fmin* fmod* fdim* \
    sqrt* ldexp* frexp* modf* scalbn* copysign* nextafter* remainder* erf erff erfc* lgamma* tgamma*";

static GUARD: OnceLock<Guard> = OnceLock::new();
/// Whether a call has entered its temporary folder.
static HAS_MOVED: AtomicBool = AtomicBool::new(false);
thread_local!(static IS_CHECKING: Cell<bool> = const { Cell::new(false) });

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// A refused call fails, and is noted in the trace.
    Search,
    /// A refused call ends the program.
    Tests,
}

struct Guard {
    subject: Subject,
    package: Package,
    scratch: Option<PathBuf>,
}

/// What becomes of the calls of some functions.
struct Rule {
    names: &'static str,
    /// What these functions return when they fail.
    failure: isize,
    check: fn(&Guard, &Call) -> Verdict,
}

enum Verdict {
    Allow,
    /// The call is made, and its side effect is noted.
    Note(SideEffect),
    /// The call fails as if its file were not there.
    Missing(Option<SideEffect>),
    Refuse(SideEffect),
    /// The check has made the call itself, or none is needed.
    Answer(usize),
}

pub fn start(subject: Subject, package: Package, scratch: Option<PathBuf>) {
    GUARD.get_or_init(|| Guard { subject, package: files::plain_package(package), scratch });
    #[cfg(unix)]
    if subject == Subject::Search {
        system::notice_huge_files();
    }
}

/// The function to call in the place of the `real` one, which it is itself if it needs no check.
pub fn wrap(name: &str, real: Address) -> Address {
    static UNKNOWN: Rule = Rule {
        names: "",
        failure: system::USUAL_FAILURE,
        check: |_, _| Verdict::Refuse(SideEffect::OtherCall),
    };
    let is_among = |names| is_among(name, names);
    if GUARD.get().is_none() {
        real
    } else if let Some(rule) = system::RULES.iter().find(|rule| is_among(rule.names)) {
        trampolines::to(rule, real)
    } else if is_among(STANDARD) || is_among(system::HARMLESS) || hooks::has_hook(name) {
        real
    } else {
        trampolines::to(&UNKNOWN, 0)
    }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|it| match it.strip_suffix('*') {
        Some(start) => {
            name.starts_with(start) && CString::new(name).is_ok_and(|it| system::defines(&it))
        }
        None => it == name,
    })
}

/// Makes the package's folder the current one again, if a call has entered a test's own.
#[inline]
pub fn return_to_the_package() {
    #[cold]
    fn go_back() {
        HAS_MOVED.store(false, Relaxed);
        unchecked(|| GUARD.get().map(|it| std::env::set_current_dir(&it.package.folder)));
    }
    if HAS_MOVED.load(Relaxed) {
        go_back();
    }
}

/// Runs the guard's own code, whose calls go through the same table.
fn unchecked<T>(action: impl FnOnce() -> T) -> T {
    IS_CHECKING.set(true);
    let result = limits::uncounted(action);
    IS_CHECKING.set(false);
    result
}

fn answer(rule: &Rule, call: &Call) -> usize {
    let is_own = IS_CHECKING.get() && call.has_function();
    let Some(guard) = GUARD.get().filter(|_| !is_own) else { return call.forward() };
    let fail = |error| {
        system::set_error(error);
        rule.failure as usize
    };
    match unchecked(|| (rule.check)(guard, call)) {
        Verdict::Allow => call.forward(),
        Verdict::Answer(result) => result,
        Verdict::Note(effect) => {
            note_effect(effect);
            call.forward()
        }
        Verdict::Missing(effect) => {
            effect.map(note_effect);
            fail(system::MISSING)
        }
        Verdict::Refuse(_) if guard.subject == Subject::Tests => system::end(crate::setup::REFUSED),
        Verdict::Refuse(effect) => {
            note_effect(effect);
            fail(system::FORBIDDEN)
        }
    }
}

/// Looks a function up by its name, and gives it the check that it would have had as an import.
fn look_up(call: &Call, name: Option<&str>) -> Verdict {
    let found = call.forward();
    let name = name.unwrap_or_default();
    Verdict::Answer(match (found, GUARD.get().map(|it| it.subject)) {
        (0, _) => 0,
        (_, Some(Subject::Search)) => hooks::wrap(name, wrap(name, found)),
        _ => wrap(name, found),
    })
}

#[test]
fn a_prefix_stands_only_for_the_systems_own_functions() {
    let is_harmless = |name| is_among(name, STANDARD) || is_among(name, system::HARMLESS);
    assert!(is_harmless(if cfg!(windows) { "HeapAlloc" } else { "pthread_create" }));
    for name in ["memcached_set", "floor_plan_save", "pthread_pool_send", "SymlinkAll", "__store"] {
        assert!(!is_harmless(name), "{name}");
    }
}
