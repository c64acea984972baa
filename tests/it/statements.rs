//! `compare` on a wallet's statement, which has statuses, several tokens and other people's rows.

use crate::rig::*;

#[test]
fn only_money_that_moved_in_the_right_token_agrees() {
    let service = Service::new(Db::Sqlite).started();
    let hash = "ab12".repeat(16);
    let paid = paying("PMI-1", "a", 1, "50");
    let transaction = json!({ "id": "T-1", "amount": "50", "token": "USDT", "hash": format!("0x{hash}"), "confirmations": 3, "requiredConfirmations": 3 });
    service.deliver(&[
        paid,
        event(
            "wallet.withdrawal",
            1,
            json!({ "transaction": transaction }),
        ),
    ]);
    let compare = |kind, rows: &[u8], more: &[&str]| {
        let rows = rows
            .split(|byte| *byte == b'#')
            .collect::<Vec<_>>()
            .join(hash.as_bytes());
        service.write(
            "table.csv",
            [b"Id,Status,Asset,Amount,Memo\n", &rows[..]].concat(),
        );
        let words = ["compare", "table.csv", "--kind", kind, "--id", "Id"];
        service.run(&[&words, more].concat())
    };
    for (rows, more, code) in [
        (&b"0x#,Done,usdt,-50,"[..], &[][..], 0),
        (b"0x#,FAILED,USDT,50,", &[], 1),
        (b"0x#,Refunded,USDT,50,", &[], 1),
        (b"0x#,Failed,USDT,50,", &["--status", "none"], 0),
        (b"0x#,Failed,USDT,-,\n0x#,Done,USDT,50,", &[], 0),
        (b"0x#,Done,USDT0,50,", &[], 1),
        (b"0x#,Done,USDT0,50,", &["--token", "none"], 0),
        (b"0x#,Done,,50,USDT0", &["--token", "Memo"], 1),
        (
            b"#,Done,USDT,20,\n0x#,Done,USDT,30,\n#,Done,TRX,1.5,\nspam,Done,USDT,0,",
            &[],
            0,
        ),
        (b"0x#,Done,USDT,48.5,\n0x#,Done,TRX,1.5,", &[], 1),
        (
            b"0x#,Done,USDT,50,ours\nother,Done,USDT,lots,theirs",
            &["--where", "memo=Ours"],
            0,
        ),
        (b"0x#,Done,USDT,50,Caf\xe9", &[], 0),
        (b"0x#,Done,USDT,50,Caf\xe9", &["--where", "Memo=Café"], 2),
        (b"0x#,Done,USD\xe9,50,", &[], 2),
    ] {
        let ran = compare(
            "wallet_transaction",
            rows,
            &[&["--amount", "Amount"], more].concat(),
        );
        assert_eq!(
            ran.code,
            code,
            "{} {more:?}: {}{}",
            rows.escape_ascii(),
            ran.out,
            ran.err
        );
    }
    assert_has(
        &compare("payment", b"PMI-1,Done,USDC,,", &[]).exits(0),
        "the column \"Asset\" is used as --token",
    );
    compare("payment", b"PMI-1,Expired,USDC,,", &[]).exits(1);
    let printed = compare("payment", b"PMI-1,Done,USDT,50,", &["--amount", "Amount"]).exits(1);
    assert!(
        printed.contains("50 USDC") && printed.contains("50 USDT"),
        "{printed}"
    );
}
