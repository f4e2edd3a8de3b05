//! Blocks that stand on many of a site's pages.

use gleaner::extract::html::boilerplate::{Boilerplate, blocks, learn};

const BANNER: &str = "## Visit Northshire\n\nOur county is a fine place to live, to work and to spend a holiday.\n\n\
                      Follow us\n\n- [Photographs](https://example.org/photos)\n- [Events](https://example.org/events)";

fn own(n: usize) -> String {
    format!("# Club {n}\n\n## Overview\n\nIt meets in room {n} of the library.")
}

fn site(pages: impl Iterator<Item = usize>, shared: &str) -> Boilerplate {
    learn(pages.map(|n| blocks(&format!("{}\n\n{shared}\n", own(n)))))
}

#[test]
fn a_block_on_many_pages_goes_with_its_heading_and_label() {
    assert_eq!(site(0..20, BANNER).strip(&format!("{}\n\n{BANNER}\n", own(3))), own(3) + "\n");
}

#[test]
fn contacts_documents_tables_fields_and_guidance_stay() {
    for shared in [
        "## Contact the team\n\nWe are happy to talk things through with any parent or carer.\n\nCall 01632 960 123",
        "Family Information Service\n\n[Email us](mailto:fis@example.org)\n\nOpen Monday to Friday, from nine in the morning until five",
        "If you disagree with a decision, you can appeal within two months.",
        "[Request form](https://example.org/request.docx)",
        "| Band | Top-up for each pupil in each year |\n| --- | --- |\n| A | 2,000 |",
        "Referral needed\n\nNo",
    ] {
        let page = format!("{}\n\n{shared}\n", own(3));
        let learnt = site(0..20, &format!("{shared}\n\n{BANNER}"));
        assert_eq!(learnt.strip(&format!("{page}\n{BANNER}\n")), page);
    }
}

#[test]
fn a_block_on_a_few_pages_or_on_copies_of_one_is_not_boilerplate() {
    let page = format!("{}\n\n{BANNER}\n", own(3));
    let several = (0..100).map(|n| blocks(&if n < 10 { format!("{}\n\n{BANNER}", own(n)) } else { own(n) }));
    for learnt in [site(0..4, BANNER), site([3; 20].into_iter(), BANNER), learn(several)] {
        assert_eq!(learnt.strip(&page), page);
    }
}

#[test]
fn no_page_is_left_empty() {
    let page = format!("# Welcome\n\n{BANNER}\n");
    assert_eq!(site(0..20, BANNER).strip(&page), page);
}

#[test]
fn what_is_learnt_outlasts_order_a_few_pages_and_storage() {
    let learnt = site(0..20, BANNER);
    assert_eq!(learnt, site((0..20).rev(), BANNER));
    assert_eq!(learnt, site(3..25, BANNER));
    assert_eq!(learnt, serde_json::from_str(&serde_json::to_string(&learnt).unwrap()).unwrap());
}
