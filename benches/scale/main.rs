//! Pace, scale and large inputs, through the release binary. Name sections to run only those:
//! `cargo bench --bench scale -- pace inputs scope store million`.

mod inputs;
mod pace;
mod scope;
mod sites;
mod store;
mod workspace;

fn main() {
    let sections: [(&str, fn()); 5] = [
        ("pace", pace::run),
        ("inputs", inputs::run),
        ("scope", scope::run),
        ("store", || store::run(2_325)),
        ("million", || store::run(23_250)),
    ];
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in sections {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            println!("\n== {name}");
            run();
        }
    }
}
