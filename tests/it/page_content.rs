//! Content that is easily lost or garbled: oddly named, oddly placed, or drawn without the usual elements.

mod copies;
mod extras;
mod unlikely;
mod unseen;

use crate::pages::{ADVICE, markdown, read};

#[test]
fn a_page_reads_the_same_however_its_source_is_indented() {
    let page = format!(
        "<h1>Plans</h1>~<div>~<p>~{ADVICE}~</p>~<ul>~<li>~<b>Ask</b> <i>early</i>~</li>~<li>Appeal</li>~</ul>~</div>~\
         <pre><div>Mon</div>\n\n<div>  <b>9</b>  <b>5</b></div></pre>"
    );
    let [tight, indented] = ["", "\n\t  "].map(|gap| markdown(&page.replace('~', gap)));
    assert_eq!(tight, indented);
    assert!(tight.contains("- Ask early\n") && tight.ends_with("Mon\n\n9 5"), "{tight}");
}

#[test]
fn blocks_inside_preformatted_text_do_not_run_together() {
    let text = markdown("<pre>Ages<p>Up to 1</p><p>6 to 11</p>12<br><div>Older</div>\n<b>Adults</b></pre>");
    assert_eq!(
        text.split("  \n").collect::<Vec<_>>(),
        ["Ages", "Up to 1", "6 to 11", "12", "Older", "Adults"]
    );
}

#[test]
fn prose_is_kept_whatever_its_box_is_called() {
    for piece in [
        "<div class=feedback><p>MARK: complain on our website within 12 months.</div>",
        "<div class=modal role=dialog><button>Close</button><p>MARK: you must live three miles away.</div>",
        "<div class=share><p>MARK: join the parent carer <a href=/f>forum</a> by 3 May.</div>",
        "<div class=card-footer>MARK by 3 May. Photo © Jo</div>",
        "<nav><h2>Ask</h2><p>MARK: we must reply within six weeks.</nav>",
        "<div class=cookie-club><p>MARK: bake cookies on Tuesdays.</div>",
        "<div><p>Did you find what you were looking for? If not, MARK is on 0300 111 222.</div>",
        "<button type=submit class=accordion-button>MARK</button>",
    ] {
        assert!(markdown(&format!("<h1>Plans</h1><p>{ADVICE}</p>{piece}")).contains("MARK"), "{piece}");
    }
}

#[test]
fn widgets_inside_the_content_still_go() {
    for piece in [
        "<div id=govmetric><h2>Rate this information</h2><a href=/good><img alt=Good></a></div>",
        "<div class=cookie-bar><p>We use cookies to count our visitors.</div>",
        "<div id=ctl00_Main_label style='display:none'>Page Content</div>",
    ] {
        assert_eq!(
            markdown(&format!("<h1>Plans</h1><p>{ADVICE}</p>{piece}")),
            format!("# Plans\n\n{ADVICE}")
        );
    }
}

#[test]
fn content_in_the_wrong_place_is_kept() {
    let (advice, logo) = (format!("<p>{ADVICE} {ADVICE}</p>"), "<a href=/>BOILER</a>");
    for page in [
        format!("<main><h1>Plans</h1>{advice}</main><aside><a href=/form.pdf>MARK</a></aside><p>BOILER"),
        format!("<main><h1>Plans</h1></main><section>MARK{advice}</section>"),
        format!("{logo}<div><p>MARK: this scheme has closed.</p><h1>Plans</h1>{advice}</div>"),
        format!(
            "{logo}<div><h2>MARK</h2><p>Our SENCO meets parents on Fridays.</p><h1>Plans</h1>{advice}</div>"
        ),
        format!("<header>{logo}<div><h1>MARK</h1>{advice}</div>"),
        format!("<nav>{logo}<div><h2>MARK</h2>{advice}</div>"),
    ] {
        let text = read(&page).text;
        assert!(text.contains("MARK") && text.contains(ADVICE) && !text.contains("BOILER"), "{page}: {text}");
    }
}

#[test]
fn tabs_without_roles_name_their_panels() {
    let panels = "<div class=tab-pane id=p>January</div><div class=tab-pane id=s>October</div>";
    for row in [
        "<nav><div class=nav-tabs><button data-bs-target=#s>Secondary</button><button data-bs-target=#p>Primary</button></div></nav>",
        "<ul class='nav nav-tabs'><li><a href=#p>Primary</a><li><a href=#s>Secondary</a></ul>",
        "<ul class=tabs_controls><li><a href=#>Primary</a><li><a href=#>Secondary</a></ul>",
    ] {
        for text in [markdown(&format!("{row}{panels}")), markdown(&format!("{row}<div>{panels}</div>"))] {
            assert!(text.ends_with("Primary\n\nJanuary\n\nSecondary\n\nOctober"), "{row}: {text}");
        }
    }
}

#[test]
fn tables_of_roles_and_icons_keep_their_cells() {
    let row = |a: &str, b: &str| {
        format!("<div role=row><span role=cell>{a}</span><span role=cell>{b}</span></div>")
    };
    let rows = row("8", "3") + &row("Taxi", "<svg aria-label=No></svg>");
    assert_eq!(markdown(&format!("<div role=table>{rows}</div>")), "| 8 | 3 |\n| --- | --- |\n| Taxi | No |");
    assert_eq!(markdown(&format!("<div role=table>Miles{rows}</div>")), "Miles\n\n8 3\n\nTaxi");
}

#[test]
fn labels_fractions_and_hidden_addresses_read_as_they_are_shown() {
    assert_eq!(
        markdown("<ol type=a><li>Ask<li>Wait</ol><ol><li value=9>Appeal</ol>"),
        "- a. Ask\n- b. Wait\n\n9. Appeal"
    );
    assert_eq!(markdown("1<sup>1</sup>&frasl;<sub>2</sub> miles"), "1 1⁄2 miles");
    assert_eq!(markdown("<span data-cfemail=016041632f746a>[email protected]</span>"), "a@b.uk");
}

#[test]
fn joomla_gives_up_its_hidden_addresses() {
    let hidden = "<joomla-hidden-mail first=YQ== last=Yi51aw== text=YUBiLnVr>This address is protected.</joomla-hidden-mail>";
    assert_eq!(markdown(&format!("Write to {hidden}.")), "Write to a@b.uk.");
}

#[test]
fn a_shadow_root_is_read_with_its_slots_filled() {
    let text = markdown(
        "<x-card><template shadowrootmode=open><h2><slot name=title>Untitled</slot></h2><p>Ask <slot></slot></template>\
         by May<span slot=title>Plans</span><span slot=none>Unseen</span></x-card>",
    );
    assert_eq!(text, "## Plans\n\nAsk by May");
}
