//! Web pages: the main content as Markdown.

use gleaner::extract::{Reading, Style, TextStatus, html};
use url::Url;

pub fn read(page: &str) -> Reading {
    let url = Url::parse("https://www.example.gov.uk/send/plans").unwrap();
    html::read(page.as_bytes(), &url, Some("text/html; charset=utf-8"), Style::Markdown)
}

/// The Markdown of some content, standing in `<main>`.
pub fn markdown(content: &str) -> String {
    read(&format!("<main>{content}</main>")).text.trim_end().to_owned()
}

pub const ADVICE: &str =
    "We will tell you within six weeks whether we will carry out an assessment of your child.";
const MENU: &str =
    r#"<a href="/bins">Bins BOILER</a> <a href="/tax">Tax BOILER</a> <a href="/roads">Roads BOILER</a>"#;

#[test]
fn words_are_written_alike_in_one_piece_of_text_or_in_many() {
    let parts = [
        "plan", "16", "1.", "2)", "-", "(a)", ",", "'", "#", "+", "*", "_", "[", "|", "~", "&amp;", ";", "é",
        "&shy;", "\u{a0}", "\n", " ", " ", " ", " ",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..3000 {
        let text: String = (0..random.usize(1..20)).map(|_| parts[random.usize(..parts.len())]).collect();
        let [whole, parted] = [text.clone(), text.replace(' ', "<!-- --> ")]
            .map(|text| markdown(&format!("<p>{ADVICE}<p>{text}")));
        assert_eq!(whole, parted, "{text:?}");
    }
}

#[test]
fn headings_lists_and_quotations_keep_their_shape() {
    let text = markdown(
        "<h1>Plans</h1><p>One<br>two</p><ol start=3><li><p>Ask</p><li>Wait<ul><li>six weeks</ul></ol>\
         <blockquote><p>Must</p><p>not</p></blockquote><h2><button><div>Appeals</div></button></h2><ul><li></ul><h3></h3>End",
    );
    assert_eq!(
        text,
        "# Plans\n\nOne  \ntwo\n\n3. Ask\n4. Wait\n   - six weeks\n\n> Must\n>\n> not\n\n## Appeals\n\nEnd"
    );
}

#[test]
fn words_are_neither_split_nor_run_together() {
    assert_eq!(
        markdown("<p>must <b>no</b>t\n <i>be</i> de&shy;layed</p><div>one</div><div>two</div>"),
        "must not be delayed\n\none\n\ntwo"
    );
    assert_eq!(
        markdown(
            "<span class=a>dead</span><span class=a>line</span> <span class=a>PDF</span><span class=b>2 MB</span>"
        ),
        "deadline PDF 2 MB"
    );
    assert_eq!(
        markdown("£500<sup>1</sup> by the 1<sup>st</sup>, <del>3 May</del> 9 May"),
        "£500^1 by the 1st, ~~3 May~~ 9 May"
    );
}

#[test]
fn merged_cells_are_written_out_so_that_rows_stand_alone() {
    let text = markdown(
        "<table><caption>Deadlines</caption><tr><th>Phase<th>Step<th>By<tr><td rowspan=2>Primary<td>Ask | tell<td>\
         <p>15 Feb<p>noon<tr><td colspan=2>None</table>",
    );
    let rows = "| Phase | Step | By |\n| --- | --- | --- |\n| Primary | Ask \\| tell | 15 Feb; noon |\n| Primary | None | None |";
    assert_eq!(text, format!("Deadlines\n\n{rows}"));
}

#[test]
fn a_table_that_lays_out_the_page_is_not_a_table() {
    let page = format!(
        "<table><tr><td>{MENU}<td><h1>Plans</h1><p>{ADVICE}<tr><td colspan=2>© BOILER Council</table>"
    );
    assert_eq!(read(&page).text, format!("# Plans\n\n{ADVICE}\n"));
}

#[test]
fn text_that_looks_like_markup_stays_text() {
    let text = markdown(
        "<p># one *two* [x](javascript:y) &lt;img src=x&gt; &amp;lt; a_b _c_<p>1. first<p>- dash\u{1b}<p>Go!<a href=/a>here</a>",
    );
    let expected = "\\# one \\*two\\* \\[x\\](javascript:y) \\<img src=x> \\&lt; a_b \\_c\\_\n\n1\\. first\n\n\\- dash\n\n\
                    Go\\![here](https://www.example.gov.uk/a)";
    assert_eq!(text, expected);
}

#[test]
fn only_safe_links_are_written_and_they_are_absolute() {
    let text = markdown(
        r##"<a href="JavaScript:go()">a</a> <a href="data:text/html,x">b</a> <a href="#c">c</a> <a href="my (new) form.pdf">d</a>"##,
    );
    assert_eq!(text, "a b c [d](https://www.example.gov.uk/send/my%20%28new%29%20form.pdf)");
}

#[test]
fn a_card_is_linked_by_its_title() {
    let text = markdown("<a href=/t><span>Guide</span><h3>Transport</h3><p>How to apply</p></a>");
    assert_eq!(text, "Guide\n\n### [Transport](https://www.example.gov.uk/t)\n\nHow to apply");
}

#[test]
fn each_tab_panel_is_named() {
    let text = markdown(
        r##"<ul class="nav nav-tabs" role=tablist><li><a role=tab href="#p">Primary</a><li><a role=tab href="#s">Secondary</a></ul>
        <div id=p role=tabpanel>15 January</div><div id=s role=tabpanel hidden>31 October</div>"##,
    );
    assert!(text.ends_with("Primary\n\n15 January\n\nSecondary\n\n31 October"), "{text}");
}

#[test]
fn furniture_is_left_out_with_or_without_main() {
    let furniture = [
        format!("<div id=header>Council BOILER {MENU}</div>"),
        format!("<div class=siteFooter>Town Hall BOILER {MENU}</div>"),
        format!("<nav>{MENU}</nav>"),
        format!("<div class=leftnav>{MENU}</div>"),
        format!("<div><h2>In this section BOILER</h2>{MENU}</div>"),
        "<div class=breadcrumbs><a href=/>Start BOILER</a></div>".into(),
        "<div id=ccc>Choose your cookies BOILER <button>Accept</button></div>".into(),
        "<div><h2>Was this page helpful?</h2><button>Yes BOILER</button></div>".into(),
        "<span id=clock>13:45 BOILER</span>".into(),
"<form role=search><label>Find BOILER <input></label></form>".into(),
        "<noscript>Turn on JavaScript BOILER</noscript><template>BOILER</template><script>'</p>BOILER'</script>".into(),
    ];
    let content = format!("<h1>Plans</h1><p>{ADVICE}</p>");
    for (index, piece) in furniture.iter().enumerate() {
        // A header comes only before the content.
        let after = if index == 0 { "" } else { piece };
        for page in [
            format!("{piece}<main>{content}</main>{after}"),
            format!(
                "<form id=aspnetForm><div class=has-sidebar>{piece}<div>{content}</div>{after}</div></form>"
            ),
        ] {
            assert_eq!(read(&page).text, format!("# Plans\n\n{ADVICE}\n"), "{page}");
        }
    }
}

#[test]
fn content_that_is_named_like_furniture_is_kept() {
    let pieces = [
        "<div class=card><div class=card-header>MARK</div><div class=card-footer>MARK</div></div>",
        "<div class=consent-form>Parents must give consent MARK <button type=button>MARK</button></div>",
        "<div class=feedback><h2>MARK</h2><p>Tell the SEND team how your review went MARK</p></div>",
        "<div class=social-care><a href=/a>MARK</a> <a href=/b>MARK</a></div>",
        "<aside><h2>Contact</h2><a href=tel:0123>MARK</a> <a href=mailto:a@example.org>MARK</a></aside>",
        "<nav><a href=/a.pdf>MARK</a> <a href=/b.pdf>MARK</a></nav>",
        "<ul><li><a href=/a>Home/school agreement MARK</a><li><a href=/b>Accessibility plan MARK</a></ul>",
        "<article><header>MARK</header><footer>MARK</footer></article>",
    ];
    for piece in pieces {
        for wrapper in ["main", "div"] {
            let text = read(&format!("<{wrapper}><h1>Plans</h1><p>{ADVICE}</p>{piece}</{wrapper}>")).text;
            assert_eq!(
                text.matches("MARK").count(),
                piece.matches("MARK").count(),
                "{piece} in {wrapper}: {text}"
            );
        }
    }
}

#[test]
fn broken_templates_lose_no_content() {
    let advice = format!("<h1>Plans</h1>{}", format!("<p>{ADVICE}</p>").repeat(6));
    for page in [
        format!("<header><nav>{MENU}</nav>{advice}"),
        format!("<main></main><div>{advice}</div>"),
        format!("<svg><path d='M0'><div>{advice}</div><svg></svg>"),
        format!("<iframe src=/map />{advice}"),
        format!("<div title='<script>'>{advice}</div>"),
    ] {
        let text = read(&page).text;
        assert!(text.matches(ADVICE).count() == 6 && !text.contains("BOILER"), "{page}: {text}");
    }
}

#[test]
fn a_slash_does_not_close_a_script_or_frame_that_has_an_end_tag() {
    for piece in [
        "<script src=a.js />if (a <b) go()</SCRIPT >",
        "<iframe src=/map />No frames</iframe>",
        "<style/>.old { display: none }</style><p class=old>Old</p>",
    ] {
        assert_eq!(markdown(&format!("<p>One</p>{piece}<p>Two</p>")), "One\n\nTwo", "{piece}");
    }
    assert_eq!(markdown("<script src=a.js /><p>One</p><script>go()</script><p>Two</p>"), "One\n\nTwo");
}

fn served(page: &[u8], content_type: &str) -> String {
    html::read(page, &Url::parse("https://www.example.gov.uk/").unwrap(), Some(content_type), Style::Markdown)
        .text
}

#[test]
fn in_xhtml_any_element_may_close_itself_and_cdata_is_text() {
    let page =
        br#"<main><p>One<br/>two</p><div hidden=""/><svg><g><g/></g></svg><p><![CDATA[Three]]></p></main>"#;
    assert_eq!(served(page, "application/xhtml+xml; charset=utf-8"), "One  \ntwo\n\nThree\n");
    assert_eq!(served(page, "text/html"), "One  \ntwo\n");
}

#[test]
fn an_xml_declaration_gives_the_encoding_if_nothing_else_does() {
    let page = b"<?xml version='1.0' encoding='iso-8859-2'?><main><p>\xA3</p></main>";
    assert_eq!(served(page, "text/html"), "Ł\n");
    assert_eq!(served(page, "text/html; charset=windows-1252"), "£\n");
}

#[test]
fn the_title_is_without_the_sites_name() {
    for (title, own) in [
        ("EHC plans | Anytown", "EHC plans"),
        ("EHC plans - Anytown Borough Council", "EHC plans"),
        ("Oakfield Primary School - SEND", "SEND"),
        ("Transport - post 16", "Transport - post 16"),
        ("Early years - Starting school", "Early years - Starting school"),
        ("Short breaks - My Example", "Short breaks"),
        ("Anytown Borough Council", "The heading"),
        ("", "The heading"),
    ] {
        assert_eq!(read(&format!("<title>{title}</title><h1>The heading</h1>")).title.as_deref(), Some(own));
    }
}

#[test]
fn a_page_without_text_is_never_ok() {
    for page in ["", "<html><body> <img src=a.png> </body>", &format!("<nav>{MENU}</nav>")] {
        let reading = read(page);
        assert_eq!((reading.status, reading.text.as_str()), (TextStatus::NoTextLayer, ""));
        assert!(reading.detail.is_some());
    }
}

#[test]
fn shells_and_sign_in_forms_are_told_from_short_pages() {
    let facts = |page: &str| read(page).page.map(|facts| (facts.is_shell, facts.is_sign_in)).unwrap();
    let script = "<script src=/app.js></script>";
    assert_eq!(
        facts(&format!("<nav>{MENU}</nav><h1>Directory</h1><div id=root></div>{script}")),
        (true, false)
    );
    assert_eq!(facts(&format!("<p>Loading…</p>{script}")), (true, false));
    assert_eq!(facts(&format!("<h1>Closed</h1><p>Back on Monday.</p>{script}")), (false, false));
    assert_eq!(facts("<div id=root></div>"), (false, false));
    let form = "<form><input name=user><input type=password><button>Sign in</button></form>";
    assert_eq!(facts(&format!("<h1>Sign in</h1>{form}{script}")), (false, true));
    assert_eq!(facts(&format!("<h1>Plans</h1>{}{form}", ADVICE.repeat(8))), (false, false));
}

#[test]
fn deep_nesting_is_read_up_to_the_limit_and_refused_beyond_it() {
    assert_eq!(read(&format!("{}deep", "<div>".repeat(990))).text, "deep\n");
    for tag in ["<div>", "<b>", "<ul><li>", "<table><td>"] {
        let reading = read(&tag.repeat(200_000));
        assert_eq!(reading.status, TextStatus::Unreadable);
        assert!(reading.detail.unwrap().contains("nested over 1000 deep"));
    }
}

#[test]
fn the_charset_comes_from_the_header_then_meta_then_the_bytes() {
    use gleaner::charset::decode;
    assert_eq!(
        decode(b"<meta charset=utf-8>\xa35", Some("text/html; Charset=\"ISO-8859-1\"")),
        "<meta charset=utf-8>£5"
    );
    let page = b"<meta http-equiv=Content-Type content='text/html; charset=iso-8859-15'>\xa45";
    assert!(decode(page, Some("text/html; charset=uft-8")).ends_with("€5"));
    assert!(decode("<meta charset=utf-16>£5".as_bytes(), None).ends_with("£5"));
    assert_eq!(decode(b"child\x92s \xa35 caf\xe9", None), "child’s £5 café");
    assert_eq!(decode(b"\xff\xfea\0", Some("text/csv; charset=utf-8")), "a");
}

#[test]
fn any_soup_of_tags_is_read_without_losing_its_marks() {
    let parts = [
        "<div>",
        "</div>",
        "<p>",
        "<a href=/é>",
        "</a>",
        "<ul>",
        "<li>",
        "</ul>",
        "<ol>",
        "<table>",
        "<tr>",
        "<td colspan=9 rowspan=3>",
        "</table>",
        "<h1>",
        "</h1>",
        "<h2>",
        "<blockquote>",
        "<br>",
        "<del>",
        "<pre>",
        "<main>",
        "<nav>",
        "<svg>",
        "</svg>",
        "<!--",
        "-->",
        "<",
        "'",
        "é ",
        "Home",
        " > ",
        "&#0;",
        "<b x='",
        "<title>",
        "</title>",
        " | ",
        " - ",
        "<noscript>",
        "<sup>",
        "1",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..3000 {
        let page: String = (0..random.usize(1..40)).map(|_| parts[random.usize(..parts.len())]).collect();
        let reading = read(&page);
        assert_eq!(reading.status == TextStatus::Ok, !reading.text.is_empty(), "{page}");
        let unescaped =
            reading.text.replace("\\\\", "").replace("\\<", "").replace("\\[", "").replace("\\]", "");
        assert!(!unescaped.contains('<'), "{page}");
        assert_eq!(unescaped.matches('[').count(), unescaped.matches("](https://").count(), "{page}");
    }
}

#[test]
#[ignore = "reads the samples"]
fn sample_components_come_out_whole() {
    for file in std::fs::read_dir(crate::shared("samples/components")).unwrap() {
        let page = std::fs::read_to_string(file.unwrap().path()).unwrap();
        // Again as a site with no landmarks would write it.
        let bare = page.replace("<main id=\"main\">", "<div>").replace("</main>", "</div>");
        for text in [read(&page).text, read(&bare).text] {
            assert!(
                (0..4).all(|n| text.contains(&format!("HEAD{n}")) && text.contains(&format!("MARK{n}"))),
                "{text}"
            );
            assert!(!text.contains("BOILER"), "{text}");
        }
    }
}

#[test]
#[ignore = "reads the samples"]
fn sample_pages_have_text_and_no_furniture() {
    for file in std::fs::read_dir(crate::shared("samples/pages")).unwrap() {
        let path = file.unwrap().path();
        let reading = read(&String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
        assert_eq!(reading.status == TextStatus::Ok, !reading.page.unwrap().is_shell, "{path:?}");
        for furniture in ["cookies", "skip to", "powered by", "this page useful", "share on", "javascript"] {
            assert!(!reading.text.to_lowercase().contains(furniture), "{path:?} has {furniture}");
        }
    }
}
