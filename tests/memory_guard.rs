//! A run whose size can't be told from its file stops at the limit, whatever holds its memory.

use std::alloc::System;

use cap::Cap;
use ratelab::config::read_scenario;
use ratelab::sim::simulate;

/// Twice the limit, as a list that grows doubles its room. Passing this aborts the test.
#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, 1100 << 20);

#[test]
fn all_that_a_run_holds_counts_towards_its_limit() {
    let layers =
        format!("rate_limiter: {{ layers: [{}] }}", "{ rate: 1/h, burst: 9 }, ".repeat(100));
    let crowd = "count: 100000, traffic: bursts, traffic_rate: 1";
    for rest in [
        format!("clients: [{{ {crowd}, retry: client-bucket }}]"),
        format!("clients: [{{ {crowd} }}]\ncluster: {{ nodes: 64, store: local }}"),
        "clients: [{ traffic: bursts, traffic_rate: 9000 }]\ncluster: { store: naive, latency: 30s }".into(),
    ] {
        let error = simulate(read_scenario(&format!("{layers}\n{rest}")).unwrap()).unwrap_err();
        assert!(error.message.contains("the run is above the limit of 500 MB"), "{error}");
    }
}
