//! Moves the results of the maths library by their last digit, as another system's library might.

use crate::abi::SideEffect;
use crate::harness::perturbation::note_effect;

/// Whole numbers stay, because all libraries agree on them.
macro_rules! perturbed {
    ($result:expr) => {
        match (note_effect(SideEffect::Maths), $result) {
            (perturbation, result)
                if perturbation == 0 || !result.is_finite() || result.fract() == 0.0 =>
            {
                result
            }
            (perturbation, result) if perturbation % 2 == 0 => result.next_up(),
            (_, result) => result.next_down(),
        }
    };
}

/// How macOS returns a sine and a cosine.
#[cfg(target_vendor = "apple")]
#[repr(C)]
pub(super) struct Pair<T>(T, T);

/// Takes the functions of one argument and of two, each as its `f64` and its `f32` form.
macro_rules! maths {
    ([$($unary:ident $unary32:ident)*] [$($binary:ident $binary32:ident)*]) => {
        hooks! {
            $(fn $unary(x: f64) -> f64 { perturbed!(real(x)) })*
            $(fn $unary32(x: f32) -> f32 { perturbed!(real(x)) })*
            $(fn $binary(x: f64, y: f64) -> f64 { perturbed!(real(x, y)) })*
            $(fn $binary32(x: f32, y: f32) -> f32 { perturbed!(real(x, y)) })*

            // The optimiser merges a sine and a cosine of the same angle into one call.
            fn sincos(x: f64, sine: &mut f64, cosine: &mut f64) {
                real(x, sine, cosine);
                (*sine, *cosine) = (perturbed!(*sine), perturbed!(*cosine));
            }

            fn sincosf(x: f32, sine: &mut f32, cosine: &mut f32) {
                real(x, sine, cosine);
                (*sine, *cosine) = (perturbed!(*sine), perturbed!(*cosine));
            }

            #[cfg(target_vendor = "apple")]
            fn __sincos_stret(x: f64) -> Pair<f64> {
                let Pair(sine, cosine) = real(x);
                Pair(perturbed!(sine), perturbed!(cosine))
            }

            #[cfg(target_vendor = "apple")]
            fn __sincosf_stret(x: f32) -> Pair<f32> {
                let Pair(sine, cosine) = real(x);
                Pair(perturbed!(sine), perturbed!(cosine))
            }
        }
    };
}

maths! {
    [acos acosf acosh acoshf asin asinf asinh asinhf atan atanf atanh atanhf cbrt cbrtf
     cos cosf cosh coshf exp expf exp2 exp2f exp10 exp10f __exp10 __exp10f expm1 expm1f log logf
     log10 log10f log1p log1pf log2 log2f sin sinf sinh sinhf tan tanf tanh tanhf]
    [atan2 atan2f hypot hypotf _hypot _hypotf pow powf]
}
