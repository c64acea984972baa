//! The `relay-receiver` command.

fn main() -> std::process::ExitCode {
    // A fork adds its business logic here: `receiver.order_handler("name", …)`. See examples/fulfil.rs.
    relay_receiver::run(|receiver| receiver)
}
