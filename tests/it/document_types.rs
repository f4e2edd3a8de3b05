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
        assert_eq!(type_of(title, "page", ""), expected, "{title}");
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
        type_of("Inclusion", "page", "# Inclusion\n\nHello.\n\n## SEN Information Report\n\nWe help."),
        SendInformationReport
    );
    assert_eq!(
        type_of("Inclusion", "page", "# Inclusion\n\n## [SEN Information Report](https://example.org/)"),
        Other
    );
    assert_eq!(type_of("Admission policy", "1.pdf", "# Admissions\n\n## Pupils with EHC plans"), Other);
    assert_eq!(type_of("Uniform", "1.pdf", "# Uniform\n\nRead this with our SEND policy."), Other);
}
