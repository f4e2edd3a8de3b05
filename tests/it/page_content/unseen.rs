//! What a reader cannot see, what a reader can open, and what is struck out.

use gleaner::extract::Region;

use crate::pages::{ADVICE, markdown, read};

fn text_with(piece: &str) -> String {
    markdown(&format!("<h1>Plans</h1><p>{ADVICE}</p>{piece}"))
}

#[test]
fn what_no_reader_can_see_is_left_out() {
    let styled = [
        "display: NONE !important",
        "visibility:hidden",
        "opacity:0",
        "color:transparent",
        "color:rgba(0, 0, 0, 0)",
        "color:#FFF",
        "color:navy; background:rgb(0,0,128)",
        "font-size:0",
        "font:0/0 a",
        "color:hsl(0, 0%, 100%)",
        "color:hsl(210deg 100% 20%); background:#036",
        "-webkit-text-fill-color:transparent",
        "display:/* old */none /* for now */",
        "content-visibility:hidden",
        "filter:opacity(0)",
        "transform:scale(0)",
        "transform:translateX(-9999px)",
        "position:absolute; top:-300em",
        "text-indent:-9999px",
        "height:0; overflow:hidden",
        "position:absolute; clip:rect(0 0 0 0)",
    ];
    let pieces = [
        "<p hidden>UNSEEN</p>",
        "<style>@media screen { .old { display: none } }</style><p class=old>UNSEEN",
        "<div style=visibility:hidden><p style='display:none; visibility:visible'>UNSEEN</div>",
        "<h2></h2><span class=sr-only>UNSEEN</span>",
        "<div style='background:#036'><p><font color=#003366>UNSEEN</font></div>",
        "<style>/* old */ .old, #older { display: none } p.away { position: fixed; left: -5000px }</style>\
         <div class=old>UNSEEN</div><p class=away>UNSEEN",
    ];
    for piece in styled
        .map(|style| format!("<div style='{style}'>UNSEEN <b>too</b></div>"))
        .into_iter()
        .chain(pieces.map(String::from))
    {
        assert_eq!(text_with(&piece), format!("# Plans\n\n{ADVICE}"), "{piece}");
    }
}

#[test]
fn hidden_rows_and_columns_leave_the_rest_of_a_table_in_line() {
    let table = "<table><tr><th>Band<th hidden>Old<th>Rate<tr style=display:none><td>Z<td>1<td>2<tr><td>A<td hidden>40p<td>45p</table>";
    assert_eq!(markdown(table), "| Band | Rate |\n| --- | --- |\n| A | 45p |");
}

#[test]
fn what_may_be_seen_or_opened_stays() {
    for piece in [
        "<p style='color:white; background:#003078'>MARK</p>",
        "<table><tr><td bgcolor=black><font color=white>MARK</font></table>",
        "<div style='background:url(sky.jpg)'><p style=color:white>MARK</div>",
        "<link rel=stylesheet href=/a.css><div class=banner><p style=color:white>MARK</div>",
        "<div style=font-size:0><span style=font-size:16px>MARK</span></div>",
        "<div style='opacity:0; transform:translateY(2em)'>MARK</div>",
        "<style>.wide { display: none } @media (min-width: 40em) { .wide { display: block } }</style><p class=wide>MARK",
        "<style>@media print { p { display: none } }</style><p>MARK",
        "<style>@media screen and (max-width: 30em) { p { display: none } }</style><p>MARK",
        "<style>@media print { @media all { p { display: none } } }</style><p>MARK",
        "<div style=font-size:0><span style='font:bold 1em serif'>MARK</span></div>",
        "<p style='background:linear-gradient(red,blue); background-clip:text'><b style=-webkit-text-fill-color:transparent>MARK</b>",
        "<p style='background:red; -webkit-background-clip:text; -webkit-text-fill-color:transparent'>MARK",
        "<div style='transform:scale(0); transition:transform 1s'>MARK</div>",
        "<div style='transform:scale(0); opacity:0'>MARK</div>",
        "<div style='transform:translateX(-6000px)'><div>One</div><div>MARK</div></div>",
        "<button>How do I appeal?</button><div style=transform:scaleY(0)>MARK</div>",
        "<button>How do I appeal?</button><div style=content-visibility:hidden>MARK</div>",
        "<p class='hidden md:block'>MARK</p>",
        "<button>How do I appeal?</button><div hidden>MARK</div>",
        "<h3>How do I appeal?</h3><div style=display:none>MARK</div><script src=/fold.js></script>",
        "<p>See <a href=#rules>the rules</a> and the rest of this paragraph.</p><div id=rules hidden>MARK</div>",
        "<div role=tabpanel style='position:absolute; left:-9999px'>MARK</div>",
        "<div hidden=until-found>MARK</div>",
        "<a href=/a><span class=visually-hidden>MARK</span></a>",
    ] {
        assert!(text_with(piece).contains("MARK"), "{piece}");
    }
    assert!(read(&format!("<body style=opacity:0><div hidden><h1>Plans</h1>{ADVICE}")).text.contains(ADVICE));
}

#[test]
fn a_visible_part_of_an_invisible_element_stays() {
    let piece = "<div style=visibility:hidden>UNSEEN<div><p>UNSEEN<p style=visibility:visible>You can \
                 <b>appeal</b>.<i style=visibility:hidden>UNSEEN</i></div>UNSEEN</div>";
    assert_eq!(text_with(piece), format!("# Plans\n\n{ADVICE}\n\nYou can appeal."));
}

#[test]
fn the_words_of_a_diagram_are_read_and_those_of_an_icon_are_not() {
    let diagram = "<svg><desc>UNSEEN</desc><defs><text>UNSEEN</text></defs><g><text><tspan x=0>Week 6:</tspan>\
                   <tspan x=0>we de</tspan><tspan>cide</tspan></text></g><switch><foreignObject>Week 20: the plan\
                   </foreignObject><text>Week 2...</text></switch></svg>";
    assert_eq!(text_with(diagram), format!("# Plans\n\n{ADVICE}\n\nWeek 6: we decide\n\nWeek 20: the plan"));
    for icon in [
        "<svg><title>A page with a folded corner</title><text>PDF</text></svg>",
        "<svg width=48><text>Quality mark 2020</text></svg>",
    ] {
        assert_eq!(text_with(icon), format!("# Plans\n\n{ADVICE}"));
    }
}

#[test]
fn a_link_that_is_off_the_page_is_not_the_contents() {
    let page = "<main><h1>Plans</h1><p style='position:absolute;left:-9999px'><a href=/trap>SEND</a></main>";
    assert_eq!(read(page).page.unwrap().links[0].region, Region::SiteChrome);
}

#[test]
fn what_is_struck_out_is_marked_and_kept_apart() {
    assert_eq!(
        markdown("In <del>26</del><ins>20</ins> weeks (<s>or <s>so</s></s>)."),
        "In ~~26~~ 20 weeks (~~or so~~)."
    );
    assert_eq!(
        markdown("<ul><li style='text-decoration:line-through'>May<li>June</ul>"),
        "- ~~May~~\n- June"
    );
    assert_eq!(
        markdown(
            "<style>.gone{text-decoration:line-through}</style><table><tr><th>Band<th>Rate<tr class=gone><td>A<td>40p</table>"
        ),
        "| Band | Rate |\n| --- | --- |\n| ~~A~~ | ~~40p~~ |"
    );
}

#[test]
fn a_figure_leaves_a_placeholder_and_an_icon_does_not() {
    assert_eq!(
        markdown(
            "<figure><img src=a.png><figcaption>The steps</figcaption></figure><p><img src=b.png alt='A map (north)'><p><img src=c.png width=16>"
        ),
        "(Image)\n\nThe steps\n\n(Image: A map north)"
    );
}

#[test]
fn a_table_in_a_cell_keeps_its_rows() {
    let bands = "<table><tr><td>A<td>£2,000<tr><td>B<td>£4,500</table>";
    let text =
        markdown(&format!("<table><tr><th>Question<th>Answer<tr><td>What is paid?<td>{bands}</table>"));
    assert_eq!(text.lines().last(), Some(r"| What is paid? | A \| £2,000; B \| £4,500 |"));
}
