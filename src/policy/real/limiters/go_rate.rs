//! Go's `golang.org/x/time/rate`, with `Allow`.

use crate::limiter::token_bucket::{self, BucketRecord, TokenBucket};
use crate::limiter::{Amount, Quota, QuotaRule, Rate, Rule, Time, Verdict, table_of};
use crate::policy::real::options::{OptionKind, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "go-rate",
    title: "Go x/time/rate",
    version: "0.16.0",
    options: &[option("r", &[OptionKind::Rate(|rate| rate.text().trim_suffix("/s").into())], ""), option("b", &[OptionKind::Count], "")],
    model: |options| {
        Ok(LimiterModel::new(&token_bucket::ALGORITHM, Quota::bucket(options.rate("r")?, options.count("b")?))
            .ruled_by(|quota| table_of(Forgiving(TokenBucket::new(quota), quota.rate)))
            .departing("It is the textbook’s token bucket, but forgives a shortfall of under a nanosecond’s refill."))
    },
    nearest: |wanted| OptionTexts::default().and("r", wanted.rate().text()).count("b", wanted.size()),
    ..USUAL
};

#[derive(Clone)]
struct Forgiving(TokenBucket, Rate);

impl Rule for Forgiving {
    type State = BucketRecord;

    fn fresh(&self) -> BucketRecord {
        self.0.fresh()
    }

    fn capacity(&self) -> u64 {
        self.0.capacity()
    }

    #[inline]
    fn check(&self, record: &BucketRecord, now: Time, cost: u64) -> Verdict {
        let short = self.1.drops(cost) - self.0.level(record, now);
        Verdict::pass_if(short < self.1.drops_per_nano().into() && cost <= self.capacity())
    }

    #[inline]
    fn charge(&self, record: &mut BucketRecord, now: Time, cost: u64) {
        self.0.charge(record, now, cost);
    }

    fn available(&self, record: &BucketRecord, now: Time) -> Amount {
        self.0.available(record, now)
    }
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limiter.go",
    comment: "//",
    template: r#"package main

import (
	"net"
	"net/http"
	"sync"

	"golang.org/x/time/rate"
)

var limiters sync.Map

func address(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

func limit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		«key»
		limiter, _ := limiters.LoadOrStore(key, rate.NewLimiter(rate.Limit(«r:n»)/«r:s», «b»))
		if !limiter.(*rate.Limiter).Allow() {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
}"#,
    keys: ["key := address(r)", "key := r.Header.Get(\"«header»\")\n\t\tif key == \"\" {\n\t\t\tkey = address(r)\n\t\t}", r#"key := "everyone""#],
    traps: &["The library knows no keys, and this map only grows. Remove the limiters that are full from time to time."],
};
