//! What the audit finds on a page, and what it lets pass.

use gleaner::jobs::audit::{PageAudit, WordList};
use gleaner::jobs::{Examined, Question, Rule, examine};

fn audit_with(words: WordList, content: &str) -> PageAudit {
    let question = Question::Audit(words);
    let page = format!("<main>{content}</main>");
    match examine(
        &question,
        page.as_bytes(),
        &"https://example.org/".parse().unwrap(),
        Some("text/html; charset=utf-8"),
    ) {
        Examined::Audit(audit) => audit,
        other => panic!("{other:?}"),
    }
}

fn audit(content: &str) -> PageAudit {
    audit_with(WordList::load(None).unwrap(), content)
}

#[track_caller]
fn assert_finds(content: &str, rules: &[Rule]) {
    let findings = audit(content).findings;
    assert_eq!(
        findings.iter().map(|finding| finding.rule).collect::<Vec<_>>(),
        rules,
        "{content}\n{findings:#?}"
    );
}

#[test]
fn each_fault_of_alt_text_is_found() {
    for (content, rule) in [
        ("<img src=a.png>", Rule::AltMissing),
        ("<img src=a.png alt=' '>", Rule::AltMissing),
        ("<img src=a.png aria-labelledby=nothing>", Rule::AltMissing),
        ("<input type=image src=go.png>", Rule::AltMissing),
        ("<span role=img></span>", Rule::AltMissing),
        ("<img src=a.png alt='Team photo.JPG'>", Rule::AltFileName),
        ("<svg role=img><path/></svg>", Rule::AltMissing),
        ("<img src=a.png alt='Screenshot 2024-03-01 at 10.15.22'>", Rule::AltFileName),
        ("<img src=a.png alt='WhatsApp Image 2024-03-01 at 10.15.22 (1)'>", Rule::AltFileName),
        ("<img src=a.png alt=DSC_0042>", Rule::AltFileName),
        ("<img src=/i/send-hub_2.png alt=send-hub_2>", Rule::AltFileName),
        ("<img src=a.png alt='Image 3'>", Rule::AltPlaceholder),
        (&format!("<img src=a.png alt='{}'>", "A child paints. ".repeat(12)), Rule::AltTooLong),
        (
            "<figure><img src=a.png alt='The sensory room'><figcaption>The sensory room.</figcaption></figure>",
            Rule::AltSameAsCaption,
        ),
        ("<a href=/apply><img src=a.png alt=''></a>", Rule::AltEmptyInLink),
    ] {
        assert_finds(content, &[rule]);
    }
}

#[test]
fn decorative_hidden_and_described_images_pass() {
    assert_finds(
        "<svg role=img><title>A map</title></svg><svg></svg><img src=a.png alt='Screenshot of the 2024 form'>",
        &[],
    );
    assert_finds(
        "<img src=a.png alt=''><img src=a.png role=presentation><img src=a.png aria-hidden=true><p hidden><img src=a.png></p>\
         <img src=a.png style='display: none'><img src=a.png aria-label='A ramp'><img src=ramp.png alt=Ramp>\
         <a href=/><img src=a.png alt=''> Home</a><a href=/ aria-label=Home><img src=a.png alt=''></a>\
         <img src=a.png alt='Council logo'>",
        &[],
    );
}

#[test]
fn a_finding_names_its_element_criterion_and_fix() {
    let findings =
        audit("<div id=gallery><p><img src=a.png alt=Ramp></p><p><img src=/i/lift.png></p></div>").findings;
    assert_eq!(findings[0].element.as_deref(), Some("div#gallery > p:nth-of-type(2) > img"));
    assert_eq!(findings[0].rule.wcag(), Some("1.1.1"));
    assert!(findings[0].detail.contains("lift.png") && findings[0].fix.is_some());
}

#[test]
fn footnotes_must_lead_there_and_back_by_name() {
    let marker = "<p>Six weeks<sup id=r1><a href=#fn1>1</a></sup></p>";
    assert_finds(
        &format!("{marker}<ol><li id=fn1>By law. <a href=#r1 aria-label='Back to the text'>↩</a></ol>"),
        &[],
    );
    assert_finds(
        "<p>Weeks<a href=#_ftn1 name=_ftnref1>[1]</a><p><a href=#_ftnref1 name=_ftn1>[1]</a> By law.",
        &[],
    );
    assert_finds("<p>A room of 20 m<sup>2</sup> by the 1<sup>st</sup>. <a href=#notes>Notes</a>", &[]);
    assert_finds("<p>Six weeks<sup>1</sup><p><sup>1</sup> By law.", &[Rule::FootnoteNotLink]);
    assert_finds("<p>Six weeks [1].<p>[1] By law.", &[Rule::FootnoteNotLink]);
    assert_finds(marker, &[Rule::FootnoteDeadTarget]);
    assert_finds(&format!("{marker}<p id=fn1>By law."), &[Rule::FootnoteNoWayBack]);
    assert_finds(&format!("{marker}<p id=fn1>By law. <a href=#r1>↩</a>"), &[Rule::FootnoteUnnamed]);
    assert_finds(
        "<p>Weeks<a id=r href=#fn1 role=doc-noteref></a><p id=fn1>By law. <a href=#r>Back</a>",
        &[Rule::FootnoteUnnamed],
    );
}

#[test]
fn words_to_avoid_come_with_a_reason_and_an_alternative() {
    for text in [
        "She is wheelchair-bound.",
        "Parking for the disabled is free.",
        "He <b>suffers</b> from asthma.",
        "Handicapped people may park.",
        "The child's parents' car is for the handicapped.",
    ] {
        assert_finds(&format!("<p>{text}"), &[Rule::InclusiveLanguage]);
    }
    assert_finds("<h2>Help For The Disabled</h2>", &[Rule::InclusiveLanguage]);
    let finding = &audit("<p>He is confined to a wheelchair.").findings[0];
    assert!(
        finding.detail.contains("not a confinement")
            && finding.fix.as_ref().unwrap().contains("wheelchair user")
    );
}

#[test]
fn quotations_names_and_harmless_senses_are_not_flagged() {
    for content in [
        "<p>He said “I am wheelchair-bound” and ‘I'm a cripple’ and \"the blind\".",
        "<blockquote><p>Help for the handicapped.</p></blockquote><p>It said <q>the disabled</q>.",
        "<p>The Education (Handicapped Children) Act 1970 applies.",
        "<ul><li>Royal National College for the Blind<li>Riding for the Disabled Association</ul>",
        "<p>Use the disabled toilet. That is an invalid postcode. She has spastic diplegia. Ask a diabetic nurse.",
    ] {
        assert_finds(content, &[]);
    }
}

#[test]
fn the_word_list_can_be_replaced() {
    let list = "[[term]]\navoid = ['special needs']\nreason = 'House style.'\nuse = 'additional needs'";
    let findings =
        audit_with(toml::from_str(list).unwrap(), "<p>Children with special needs, and the disabled.")
            .findings;
    assert_eq!(
        findings.iter().map(|finding| &*finding.detail).collect::<Vec<_>>(),
        ["“special needs”: House style."]
    );
}

#[test]
fn acronyms_are_flagged_once_unless_spelt_out_somewhere() {
    assert_finds("<p>We give OT, SALT, CBT.<p>Ask CAMHS. PLEASE NOTE this.", &[Rule::AcronymUnexplained; 4]);
    assert_finds("<p>Ask about an EHCP. Most EHCPs take weeks.", &[Rule::AcronymUnexplained]);
    assert_finds(
        "<p>An EHCP is an education, health and care plan. Ask the mental health service (CAMHS) or <abbr title='local authority'>LA</abbr>.\
         <p>The DLA (Disability Living Allowance) is NOT paid by the NHS in part III. Write to ME14 1XQ. PLEASE BRING BOTH FORMS in.",
        &[],
    );
}

#[test]
fn hard_prose_has_a_high_reading_age_and_a_lower_score() {
    let plain = audit(&"<p>We will write to you in six weeks. You can ask us for help.".repeat(5));
    let hard = audit(&"<p>Notwithstanding the aforementioned statutory obligations, the authority retains considerable discretion regarding the determination of eligibility for supplementary educational provision.".repeat(5));
    assert!(plain.reading_age.unwrap() <= 9 && plain.score == 100, "{plain:?}");
    assert!(
        hard.reading_age.unwrap() >= 18 && hard.score == 90 && hard.findings[0].rule == Rule::ReadingAge,
        "{hard:?}"
    );
    assert_eq!(audit("<p>Notwithstanding considerable discretion.").reading_age, None);
}

#[test]
fn any_soup_of_tags_is_examined() {
    let parts = [
        "<p>",
        "<sup>",
        "</sup>",
        "<a href=#fn1>",
        "</a>",
        "<li id=fn1>",
        "1",
        "[1]",
        "é",
        "“",
        "'",
        "’s",
        " the disabled ",
        "(",
        "ABC",
        ")",
        ". ",
        "<img alt=é>",
        "<img>",
        "<h1>",
        "<h2>Our services</h2>",
        "<br>",
        "<q>",
        " fax é 01234 567890",
        " AB1 2CD",
        " across Kent",
        "<pre>",
        " ",
    ];
    let questions = [
        Question::Audit(WordList::load(None).unwrap()),
        Question::Preview,
        Question::Profile(gleaner::jobs::profile::PageKind::Services),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..1500 {
        let page: String = (0..random.usize(1..30)).map(|_| parts[random.usize(..parts.len())]).collect();
        for question in &questions {
            let examined = examine(
                question,
                page.as_bytes(),
                &"https://example.org/services".parse().unwrap(),
                Some("charset=utf-8"),
            );
            assert!(!matches!(examined, Examined::Unreadable(_)), "{page}");
        }
    }
}

/// The counts are those of axe-core 4.14 in Chromium, with no style sheets loaded.
#[test]
#[ignore = "reads the samples"]
fn missing_alt_text_on_the_sample_pages_is_what_axe_core_finds() {
    for file in std::fs::read_dir(crate::shared("samples/pages")).unwrap() {
        let path = file.unwrap().path();
        let expected = match path.file_stem().unwrap().to_str().unwrap() {
            "firmstep-portsmouth" => 3,
            "govuk-2020" => 1,
            _ => 0,
        };
        let findings = audit(&String::from_utf8_lossy(&std::fs::read(&path).unwrap())).findings;
        let missing =
            findings.iter().filter(|finding| matches!(finding.rule, Rule::AltMissing | Rule::AltEmptyInLink));
        assert_eq!(missing.count(), expected, "{path:?}");
    }
}
