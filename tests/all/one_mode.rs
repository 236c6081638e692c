//! The order of handlers, and how often a function has been called before, change no answer.

use crate::common::Repo;

const HEAD: &str = "import requests\nfrom flask import Flask\napp = Flask(__name__)\nLIMITS = {'seconds': 2}\n";

fn rules_and_targets(code: &str) -> Vec<String> {
    let repo = Repo::with(&[("app.py", code), ("requirements.txt", "flask\nrequests\n")]);
    let mut found: Vec<_> =
        repo.findings(&[]).iter().map(|one| format!("{} {}", one["rule"], one["target"]).replace('"', "")).collect();
    found.sort();
    found
}

#[test]
fn every_order_of_definitions_gives_the_same_findings() {
    let parts = [
        "@app.get('/a')\ndef levels():\n    return requests.get('http://stock.example.com/', timeout=LIMITS['seconds']).text\n",
        "@app.post('/b')\ndef relax():\n    LIMITS['seconds'] = None\n",
        "def send(url, seconds):\n    return requests.get(url, timeout=seconds)\n",
        "def nightly():\n    return send('http://depot.example.com/', None)\n",
    ];
    for order in [[0, 1, 2, 3], [1, 0, 3, 2], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let found = rules_and_targets(&(HEAD.to_string() + &order.map(|part| parts[part]).concat()));
        assert_eq!(found, ["missing-timeout depot.example.com", "missing-timeout stock.example.com"], "{order:?}");
    }
}

#[test]
fn a_costly_function_sees_each_change_to_its_arguments_and_to_shared_objects() {
    let work = "    total = 1 + 2 + 3\n".repeat(40);
    let read = format!(
        "class Store:\n    pass\ndef read(store):\n{work}    requests.get('http://' + store.host + '/', timeout=store.limit)\n"
    );
    let changes = "    store.host, store.limit = 'stock.example.com', 1\n    read(store)\n    read(store)\n    store.limit = None\n    read(store)\n";
    for made in ["store = Store()\n@app.get('/')\ndef page():\n", "@app.get('/')\ndef page():\n    store = Store()\n"] {
        assert_eq!(
            rules_and_targets(&format!("{HEAD}{read}{made}{changes}")),
            ["missing-timeout stock.example.com"],
            "{made}"
        );
    }
}

#[test]
fn a_costly_function_is_judged_anew_where_the_way_to_it_matters() {
    let work = "    total = 1 + 2 + 3\n".repeat(40);
    let plainly = "@app.get('/plain')\ndef plain():\n    step()\n    step()\n";
    let retried = "import time, acme_client\n@app.get('/')\ndef page():\n    for attempt in range(3):\n        try:\n            return step()\n        except Exception:\n            time.sleep(1)\n";
    let found = rules_and_targets(&format!("{HEAD}def step():\n{work}    acme_client.push()\n{plainly}{retried}"));
    assert_eq!(found, ["backoff-without-jitter null"]);

    let limited = "import time\nfrom flask import abort, request\nhits = {}\n@app.get('/')\ndef page():\n    slot = (request.remote_addr, time.time() // 60)\n    hits[slot] = hits.get(slot, 0) + 1\n    if hits[slot] > 100:\n        step()\n";
    let found = rules_and_targets(&format!("{HEAD}def step():\n{work}    abort(429)\n{plainly}{limited}"));
    assert_eq!(found, ["in-memory-rate-limit null"]);
}

#[test]
fn a_logger_that_sends_does_so_however_often_it_has_run_and_however_costly_the_program() {
    let logger = r#"class Log:
    def log(self, level, message):
        if level == "error":
            requests.post("http://alerts.example.com/", data=message, timeout=1)
    def info(self, message):
        self.log("info", message)
    def error(self, message):
        self.log("error", message)
log = Log()
def check():
    log.info("checking the stock")
    log.info("checked the stock")
    log.info("counted the stock")
    log.error("the stock is out")
"#;
    let routes: String =
        (0..5).map(|index| format!("@app.get('/{index}')\ndef page{index}():\n    check()\n")).collect();
    // Spreading a list takes a step for each item.
    let costly = format!("ITEMS = [{}]\n{}", "0,\n".repeat(4000), "print(*ITEMS)\n".repeat(300));
    for (start, is_exact) in [("", true), (&*costly, false)] {
        let app = format!("{HEAD}{start}{logger}{routes}");
        let repo = Repo::with(&[("shop/app.py", &app), ("shop/requirements.txt", "flask\nrequests\n")]);
        let asked = ["trace", "--from", "shop", "--to", "alerts.example.com", "--fault", "503", "--route", "/4"];
        let traced = repo.json(&asked);
        assert_eq!((&traced["attempts"], &traced["exact"]), (&1.into(), &is_exact.into()));
    }
}
