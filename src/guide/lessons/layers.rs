use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};

pub const LESSON: Lesson = Lesson {
    slug: "layers",
    topic: "Layered limits",
    question: "Why isn’t one limit enough?",
    write,
};

const LAYERS: [&str; 3] = [
    "    - { name: global, key: global, rate: 50, burst: 25 }\n",
    "    - { name: tenant, key: tenant, rate: 15, burst: 15 }\n",
    "    - { name: user, key: user, rate: 4, burst: 8 }\n",
];
const BANK: usize = 0;
const SCRIPT: usize = 1;
const STAFF: usize = 2;
const OTHERS: usize = 3;

fn scenario(layers: usize) -> String {
    format!(
        "rate_limiter:
  layers:
{}clients:
  - {{ name: bank, count: 40, tenant: bank, traffic: poisson, traffic_rate: 2 }}
  - {{ name: script, tenant: shop, traffic: poisson, traffic_rate: 50 }}
  - {{ name: staff, count: 4, tenant: shop, traffic: poisson, traffic_rate: 1 }}
  - {{ name: others, count: 6, traffic: poisson, traffic_rate: 1 }}
duration: 12s
",
        LAYERS[..layers].concat()
    )
}

fn verdict(trial: &Trial) -> String {
    let bystanders = trial.group(STAFF).totals.rejected + trial.group(OTHERS).totals.rejected;
    format!("{bystanders} bystanders’ requests rejected")
}

fn write() -> LessonContent {
    let trials =
        [("A global limit", 1), ("Add one for each tenant", 2), ("Add one for each user", 3)]
            .map(|(label, layers)| Trial::new(label, scenario(layers)).judged(verdict));
    let [global, tenant, user] = &trials;
    let before = vec![
        say!(
            "Each limit protects one thing. A global limit of {rate} protects the service, but not \
             its customers, or _tenants_, from each other. Here one is a busy bank, and one is a \
             shop with a runaway script. The others get *{others}* of their requests through.",
            rate = global.quota(0).rate,
            others = global.served(OTHERS),
        ),
        say!(
            "A second _layer_ of {per_tenant} for each tenant brings them to *{others}*. The \
             shop’s staff still share a bucket with its script, and get {staff}. A third, of \
             {per_user} for each user, brings them to *{freed}* too.",
            per_tenant = tenant.quota(1).rate,
            others = tenant.served(OTHERS),
            staff = tenant.served(STAFF),
            per_user = user.quota(2).rate,
            freed = user.served(STAFF),
        ),
    ];
    let after = vec![
        say!(
            "The user limit could not do this alone: the bank’s {users} users each ask for a \
             modest {each}, and are a flood only together.",
            users = user.clients(BANK).count,
            each = user.clients(BANK).rate,
        ),
        say!(
            "A request must pass every layer, and one that any layer rejects should take a token \
             from none. Otherwise the script’s {refused} rejected requests would still drain the \
             buckets that it shares.",
            refused = user.group(SCRIPT).totals.rejected,
        ),
    ];
    let figure = Figure::new(View::Lab, "Whose requests pass", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
