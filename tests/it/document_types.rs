//! A document's type follows from what it is called.

use gleaner::catalogue::document_type::DocumentType::{self, *};
use gleaner::catalogue::document_type::Evidence;

fn type_of(title: &str, file: &str, text: &str) -> DocumentType {
    let url = format!("https://example.org/send-policy/{file}").parse().unwrap();
    DocumentType::of(&Evidence {
        title,
        link_text: "Download",
        url: &url,
        text,
        is_document: file.ends_with(".pdf"),
    })
}

#[test]
fn titles_are_known_in_their_usual_forms() {
    let prose = "We help each pupil. ".repeat(40);
    for (title, expected) in [
        ("SEN Information Report 2025-26", SendInformationReport),
        (
            "Special Educational Needs & Disabilities (SEND) Policy and Information Report",
            SendInformationReport,
        ),
        ("Information report for SEND", SendInformationReport),
        ("Special educational needs and disability policy", SendPolicy),
        ("SEN/D Policy", SendPolicy),
        ("Accessibility Plan 2024–2027", AccessibilityPlan),
        ("SEND home to school travel assistance policy", TransportPolicy),
        ("Post-16 transport policy statement", TransportPolicy),
        ("Short Breaks Services Statement", ShortBreaksStatement),
        ("Education, health and care (EHC) needs assessments", EhcGuidance),
        ("EHCPs: a guide", EhcGuidance),
        ("Accessibility statement", Other),
        ("Freedom of information report", Other),
        ("SEN information report template", Other),
        ("Consultation on the school transport policy", Other),
        ("SEND policy 2027 consultation", Other),
        ("Consultation with schools on an EHC plan", EhcGuidance),
        ("Behaviour policy", Other),
        ("Short breaks", Other),
    ] {
        assert_eq!(type_of(title, "page", &prose), expected, "{title}");
    }
}

#[test]
fn a_cover_or_a_file_name_stands_in_for_a_title_but_a_mention_does_not() {
    assert_eq!(
        type_of("Oak School", "1.pdf", "# Oak School\n\nSEND\n\nInformation Report\n\nHello."),
        SendInformationReport
    );
    assert_eq!(type_of("", "OakSENDPolicy2026.pdf", ""), SendPolicy);
    assert_eq!(type_of("", "Accessibility%20plan_v2.pdf", ""), AccessibilityPlan);
    assert_eq!(
        type_of(
            "Inclusion",
            "page",
            &format!(
                "# Inclusion\n\nHello.\n\n## SEN Information Report\n\n{}",
                "We help each pupil. ".repeat(9)
            )
        ),
        SendInformationReport
    );
    assert_eq!(
        type_of("Inclusion", "page", "# Inclusion\n\n## [SEN Information Report](https://example.org/)"),
        Other
    );
    assert_eq!(type_of("Admission policy", "1.pdf", "# Admissions\n\n## Pupils with EHC plans"), Other);
    assert_eq!(type_of("Uniform", "1.pdf", "# Uniform\n\nRead this with our SEND policy."), Other);
}

#[test]
fn a_page_that_only_links_to_the_report_or_promises_it_is_not_the_report() {
    let (title, prose) = ("SEND Information Report", "We help each pupil. ".repeat(40));
    let link = "[Open it](https://example.org/r.pdf)";
    for (title, text, expected) in [
        (
            title,
            format!(
                "Every school must publish one each year, and you can read ours by following this link. {link}"
            ),
            Other,
        ),
        (
            title,
            "Our governors have agreed a new report for this school year, and it is coming soon.".into(),
            Other,
        ),
        (title, format!("{prose} {link}"), SendInformationReport),
        ("Inclusion", format!("{prose}\n\n## {title}\n\n{link}\n\n## Staff\n\n{prose}"), Other),
        ("Inclusion", format!("## {title}\n\n## Who can help?\n\n{prose} {link}"), SendInformationReport),
    ] {
        assert_eq!(type_of(title, "page", &text), expected, "{text}");
    }
}
