//! Estimates a value from those of the points nearby, by kernel ridge regression.

/// What is added to the kernel's diagonal. It keeps the system solvable where points coincide.
const RIDGE: f64 = 1e-6;
/// The kernel's squared width, in multiples of the mean squared distance of the points. A wide one also follows a trend.
const WIDTH: f64 = 4.0;

/// A missing coordinate counts as zero.
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    let rest = a.iter().skip(b.len()).chain(b.iter().skip(a.len())).map(|x| x * x);
    a.iter().zip(b).map(|(x, y)| (x - y) * (x - y)).chain(rest).sum()
}

/// The value at a place, from some points and their values. There must be a point.
pub fn estimate(points: &[(&[f64], f64)], place: &[f64]) -> f64 {
    let count = points.len() as f64;
    let mean = points.iter().map(|it| it.1).sum::<f64>() / count;
    let spread = points.iter().map(|it| squared_distance(it.0, place)).sum::<f64>() / count;
    let kernel = |a: &[f64], b: &[f64]| {
        // Matérn's kernel, with ν = 5/2.
        let scaled =
            (5.0 * squared_distance(a, b) / (WIDTH * spread).max(f64::MIN_POSITIVE)).sqrt();
        (1.0 + scaled + scaled * scaled / 3.0) * (-scaled).exp()
    };
    // With K = LLᵀ, the estimate kᵀK⁻¹y is the product of L⁻¹k and L⁻¹y, which grow with each row of L.
    let (mut rows, mut values, mut weights) = (Vec::<Vec<f64>>::new(), Vec::new(), Vec::new());
    for &(point, value) in points {
        let mut row = Vec::new();
        for (earlier, (other, _)) in rows.iter().zip(points) {
            row.push((kernel(point, other) - dot(&row, earlier)) / earlier[row.len()]);
        }
        let pivot = (1.0 + RIDGE - dot(&row, &row)).max(RIDGE).sqrt();
        values.push((value - mean - dot(&row, &values)) / pivot);
        weights.push((kernel(point, place) - dot(&row, &weights)) / pivot);
        row.push(pivot);
        rows.push(row);
    }
    mean + dot(&values, &weights)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[test]
fn an_estimate_meets_the_known_points_and_follows_a_curve_between_them() {
    let places = [0.0, 1.0, 2.0, 3.0, 4.0, 4.0].map(|x| [x]);
    let points = Vec::from_iter(places.iter().map(|it| (&it[..], it[0] * it[0])));
    assert!((estimate(&points, &[3.0]) - 9.0).abs() < 0.01);
    assert!((estimate(&points, &[2.5]) - 6.25).abs() < 0.2);
}
