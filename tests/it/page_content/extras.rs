//! What is trimmed from round an article, and what never is.

use crate::pages::{ADVICE, markdown, read};

fn article() -> String {
    format!("<h1>Plans</h1><div>{}</div>", format!("<p>{ADVICE}</p>").repeat(20))
}

fn card(n: u32) -> String {
    format!(
        "<div><img src=/{n}.jpg><h3><a href=/news/{n}>BOILER story {n}</a></h3><p>The roads are being mended.</div>"
    )
}

#[test]
fn comments_teasers_bylines_and_pitches_are_left_out() {
    for piece in [
        format!("<div id=comments><p>Jo says: {}</div>", "BOILER ".repeat(500)),
        format!("<section><h2>You might also like</h2>{}</section>", card(1)),
        format!("<div><h2>BOILER</h2><div>{}{}</div></div>", card(1), card(2)),
        "<div class=author-box>Jo lives by the sea with two BOILER dogs.</div><div>BOILER after the end</div>".into(),
        "<div class=newsletter><h2>BOILER</h2><p>Get it in your inbox each week.</div>".into(),
        "<div><h2>BOILER for teams</h2><a class=btn href=/sales>Book a demo</a></div>".into(),
        "<form><label>BOILER <input name=a></label></form>".into(),
    ] {
        assert_eq!(markdown(&(article() + &piece)), markdown(&article()), "{piece}");
    }
}

#[test]
fn what_a_family_needs_stays_after_the_end_of_an_article() {
    for piece in [
        "<div class=related><a href=/form.pdf>MARK</a></div>",
        "<div class=related-links><a href=https://charity.example/>MARK</a></div>",
        "<div class=author><p>MARK is on 01632 960 123</div>",
        "<div><h2>MARK</h2><p>If you disagree with the decision, you can appeal to the tribunal within two months.</div>",
        "<details><summary>Costs</summary>MARK</details>",
        "<table><tr><td>Band<td>MARK<tr><td>A<td>2</table>",
        "<div class=meta>Last updated 3 March, MARK</div>",
    ] {
        let text = markdown(&format!("{}<div class=share-links>Share</div>{piece}", article()));
        assert!(text.contains("MARK"), "{piece}");
    }
}

#[test]
fn content_that_sounds_like_an_extra_is_kept() {
    let service = |n| {
        format!(
            "<div><img src=/{n}.jpg><h3><a href=/clubs/{n}>MARK club</a></h3><p>It meets each week.</div>"
        )
    };
    for piece in [
        "<div><h2>Latest news</h2><p>MARK: the bus from the station will not run until the bridge is open again. <a href=/bus>Routes</a></div>".into(),
        "<div id=comments><h2>Comments</h2><p>MARK: parents told us that the forms were too long, so we have made them shorter.</div>".into(),
        "<div class=meta>Category : Education, MARK</div>".into(),
        "<input type=checkbox id=a><label for=a>MARK</label><div>It is free.</div>".into(),
        format!("<div>{}{}</div>", service(1), service(2)),
    ] {
        assert!(markdown(&(article() + &piece)).contains("MARK"), "{piece}");
    }
}

#[test]
fn a_copy_for_another_screen_is_read_once_and_repeated_guidance_twice() {
    let twice = |first: &str, second: &str| {
        let boxes = [first, second]
            .map(|class| format!("<div class={class}><p>{ADVICE}<p>{ADVICE}<p>{ADVICE}</div>"));
        markdown(&boxes.concat()).matches(ADVICE).count()
    };
    assert_eq!((twice("desktop", "mobile"), twice("primary", "secondary")), (3, 6));
}

#[test]
fn content_before_between_and_after_mains_is_content() {
    let prose = |mark: &str| format!("<p>{mark}. {ADVICE} {ADVICE}</p>");
    let page = format!(
        "<header><a href=/>BOILER</a></header><section>{}</section><main><h1>Plans</h1>{}</main><div>{}</div>\
         <main>{}</main><section>{}</section><footer>{}</footer>",
        prose("One"),
        prose("Two"),
        prose("Three"),
        prose("Four"),
        prose("Five"),
        prose("BOILER"),
    );
    let text = read(&page).text;
    let marks: Vec<_> = text.lines().filter_map(|line| Some(line.split_once(". We")?.0)).collect();
    assert_eq!(marks, ["One", "Two", "Three", "Four", "Five"]);
}

#[test]
fn parts_that_are_streamed_late_stand_in_their_places() {
    let page = "<main><p>One</p><template id=B:0></template><p>Four</p></main>\
                <div hidden id=S:0><p>Two</p><template id=P:1></template></div><div hidden id=S:1><p>Three</p></div>\
                <div hidden id=S:2><template id=B:2></template>Inside itself</div>";
    assert_eq!(read(page).text, "One\n\nTwo\n\nThree\n\nFour\n");
}

#[test]
fn each_entry_of_a_long_list_keeps_its_author() {
    let entry = |n| format!("<p><a href=/reports/{n}>Report {n}</a> <span class=author>MARK</span></p>");
    let list: String = (0..10).map(entry).collect();
    assert_eq!(markdown(&format!("<h1>Reports</h1>{list}")).matches("MARK").count(), 10);
}

#[test]
fn toggles_spoken_labels_and_signed_comments_are_left_out() {
    for piece in [
        "<div><button class=star aria-pressed=false>BOILER</button></div>",
        "<div><span class=shop-is-hidden-accessible>BOILER</span></div>",
        "<div class=comments><p>BOILER is a thing that I have never liked, and I do not care who knows it.<p>Posted by Jo</div>",
    ] {
        assert_eq!(markdown(&(article() + piece)), markdown(&article()), "{piece}");
    }
    assert!(markdown(&(article() + "<p class=not-sr-only>MARK")).contains("MARK"));
}

#[test]
fn a_page_filed_in_a_blog_is_trimmed_as_a_post_but_keeps_its_guidance() {
    let text = |path| {
        let head = format!("<link rel=canonical href=https://www.example.gov.uk/{path}/our-new-plans>");
        let end = format!("<div class=promo>BOILER</div><div class=promo><p>MARK {ADVICE}</div>");
        read(&format!("{head}<main>{}{end}</main>", article())).text
    };
    assert!(text("article/12").contains("BOILER"));
    assert!(!text("blog").contains("BOILER") && text("blog").contains("MARK"));
}
