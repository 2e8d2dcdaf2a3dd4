//! The traces and the statistical tests, as JSON.

use serde::Serialize;
use serde_json::json;

use crate::analysis::{Analysis, Pair};
use crate::store::Results;

pub fn traces(results: &Results) -> String {
    let lines = results.runs.iter().flat_map(|run| {
        run.trace.iter().map(move |point| {
            let line = json!({
                "instance": run.instance, "solver": run.solver, "seed": run.seed,
                "evaluation": point.evaluation, "seconds": point.seconds, "value": json!(point)["value"],
            });
            format!("{line}\n")
        })
    });
    lines.collect()
}

pub fn statistics(analysis: &Analysis) -> serde_json::Value {
    fn named<T: Serialize>(analysis: &Analysis, pairs: &[Pair<T>]) -> Vec<serde_json::Value> {
        let one = |pair: &Pair<T>| {
            let mut value = json!(pair);
            value["solvers"] = json!(pair.solvers.map(|solver| analysis.solver_name(solver)));
            value
        };
        pairs.iter().map(one).collect()
    }
    fn by_instance<T: Serialize>(analysis: &Analysis, pairs: &[Vec<Pair<T>>]) -> serde_json::Value {
        let each = analysis.results.manifest.instances.iter().zip(pairs);
        each.map(|(instance, pairs)| (instance.name.clone(), named(analysis, pairs))).collect()
    }
    let manifest = &analysis.results.manifest;
    let solvers = manifest.solvers.iter().enumerate().map(|(at, solver)| {
        json!({"name": solver.name, "meanRank": analysis.friedman.mean_ranks[at], "disqualified": analysis.is_disqualified[at]})
    });
    json!({
        "format": crate::manifest::FORMAT,
        "solvers": solvers.collect::<Vec<_>>(),
        "friedman": analysis.has_blocks().then(|| json!({"statistic": analysis.friedman.statistic, "p": analysis.friedman.p})),
        "criticalDifference": analysis.has_blocks().then_some(analysis.critical_difference),
        "wilcoxon": named(analysis, &analysis.pairs),
        "mannWhitney": by_instance(analysis, &analysis.instance_pairs),
        "fisher": by_instance(analysis, &analysis.success_pairs),
        "evaluationsToOptimum": by_instance(analysis, &analysis.speed_pairs),
        "warnings": analysis.warnings(),
    })
}
