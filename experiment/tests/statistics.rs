//! The statistics, against the values that `fixtures/make.py` got from scipy.

use sbst_experiment::statistics::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Fixtures {
    cases: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    test: String,
    samples: Vec<Vec<f64>>,
    expected: Vec<f64>,
}

#[test]
fn each_figure_is_scipys() {
    let Fixtures { cases } = serde_json::from_str(include_str!("fixtures/scipy.json")).unwrap();
    assert_eq!(cases.len(), 31);
    for case @ Case { test, samples, expected } in &cases {
        let found = match test.as_str() {
            "friedman" => {
                let Friedman { mean_ranks, statistic, p } = friedman(samples);
                [
                    vec![statistic, p, critical_difference(mean_ranks.len(), samples.len())],
                    mean_ranks,
                ]
                .concat()
            }
            "fisher" => {
                let [first, second] = [0, 1].map(|row| [0, 1].map(|at| samples[row][at] as u64));
                vec![fisher(first, second).unwrap().p]
            }
            "wilcoxon" => vec![wilcoxon(&samples[0])],
            "mann_whitney" => mann_whitney(&samples[0], &samples[1])
                .map(|MannWhitney { u, p, a12 }| vec![u, p, a12])
                .unwrap(),
            _ => [mean, median, deviation].map(|figure| figure(&samples[0]).unwrap()).into(),
        };
        let is_close = found
            .iter()
            .zip(expected)
            .all(|(found, expected)| (found - expected).abs() <= 1e-8 * expected.abs());
        assert!(is_close && found.len() == expected.len(), "{found:?} for {case:?}");
    }
}

#[test]
fn holm_multiplies_by_the_tests_that_are_left_and_never_falls() {
    assert_eq!(holm(&[0.25, 0.0625, 0.75, 0.3125]), [0.75, 0.25, 0.75, 0.75]);
    assert_eq!(holm(&[0.75, 0.625]), [1.0, 1.0]);
}

#[test]
fn solvers_that_always_tie_do_not_differ() {
    let Friedman { mean_ranks, statistic, p } = friedman(&[vec![1.0; 3], vec![4.0; 3]]);
    assert_eq!((mean_ranks, statistic, p), (vec![2.0; 3], 0.0, 1.0));
    assert_eq!(wilcoxon(&[0.0; 5]), 1.0);
    assert_eq!(mann_whitney(&[2.0; 4], &[2.0; 9]).map(|test| (test.p, test.a12)), Some((1.0, 0.5)));
    assert!(mann_whitney(&[], &[1.0]).is_none());
}
