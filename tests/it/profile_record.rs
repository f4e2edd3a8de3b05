//! What goes into an organisation's profile, and what never does.

use gleaner::jobs::profile::{Evidence, PageKind, record};
use gleaner::jobs::{Examined, Question, examine};
use gleaner::time::Timestamp;
use url::Url;

fn url(path: &str) -> Url {
    Url::parse("https://example.org").unwrap().join(path).unwrap()
}

/// Each value as "field: value @ path".
fn profile(pages: &[(&str, &str)]) -> Vec<String> {
    let kind = |path: &str| {
        if path.starts_with("//") { PageKind::JobBoard } else { PageKind::of(&url(path), "").unwrap() }
    };
    let read = |(path, page): &(&str, &str)| match examine(
        &Question::Profile(kind(path)),
        page.as_bytes(),
        &url(path),
        None,
    ) {
        Examined::Profile(clues) => clues,
        other => panic!("{other:?}"),
    };
    let clues: Vec<_> = pages.iter().map(read).collect();
    let evidence = pages.iter().zip(&clues).map(|((url, _), clues)| Evidence { page: *url, clues });
    let now = Timestamp::from_http_date("Sat, 02 Jan 2027 12:00:00 GMT").unwrap();
    record(&evidence.collect::<Vec<_>>(), now)
        .iter()
        .map(|value| format!("{}: {} @ {}", value.finding.rule, value.finding.detail, value.page))
        .collect()
}

#[test]
fn schema_org_data_is_preferred_to_the_text() {
    let home = r#"<title>Wrong name</title><meta name=description content="Wrong words"><p>Call 01111 111111.
        <script type="application/ld+json">{"@graph": [{"@type": "WebSite", "name": "A site"}, {"@type": ["NGO"], "name": "Oak &amp; Ash",
        "description": "Short breaks for families.", "areaServed": [{"name": "Kent"}, "Medway"], "telephone": "01632 960001",
        "email": "mailto:hello@example.org", "address": {"streetAddress": "1 High St", "postalCode": "ME1 1AA"},
        "identifier": {"propertyID": "Charity number", "value": "1122334"}, "funder": {"@type": "Organization", "name": "A funder"},
        "makesOffer": [{"@type": "Offer", "itemOffered": {"@type": "Service", "name": "Holiday club"}}]}]}</script>"#;
    let expected = [
        "name: Oak & Ash",
        "description: Short breaks for families.",
        "service: Holiday club",
        "area: Kent",
        "area: Medway",
        "address: 1 High St, ME1 1AA",
        "telephone: 01632 960001",
        "email: hello@example.org",
        "charity_number: 1122334",
    ];
    assert_eq!(profile(&[("/", home)]), expected.map(|value| format!("{value} @ /")));
}

#[test]
fn without_it_each_field_cites_the_page_whose_text_gave_it() {
    let found = profile(&[
        (
            "/",
            "<title>Home | Oak Trust</title><h1>Welcome</h1><p>We support autistic children across Kent and East Sussex.</p>\
               <footer>Registered charity in England and Wales (no. 1122334). Company number: 01234567.</footer>",
        ),
        (
            "/what-we-do",
            "<h1>What we do</h1><h2>Holiday club</h2><h3>Ages</h3><h2>Speech therapy</h2><h2>Get in touch</h2>",
        ),
        (
            "/contact",
            "<h1>Contact</h1><p>Oak Trust<br>1 High Street<br>Rochester ME1 1AA</p><p>Fax 01632 960009. Tel: 01632 960001</p>\
                      <p><a href='mailto:info@example.org?subject=Hi'>Email us</a>",
        ),
        ("/partners", "<h1>Partners</h1><p>Elm Trust, charity number 9988776.</p>"),
        (
            "/jobs",
            "<h1>Work for us</h1><h2>Why join our team</h2><h3>Support Worker</h3><ul><li>Report to the manager</ul>",
        ),
        (
            "//jobs.example.net/oak",
            "<title>Job board</title><p>Call 01632 960555</p><ul><li><a href=/1>Speech Therapist</a> £30,000</ul>",
        ),
    ]);
    let expected = [
        "name: Oak Trust @ /",
        "description: We support autistic children across Kent and East Sussex. @ /",
        "service: Holiday club @ /what-we-do",
        "service: Speech therapy @ /what-we-do",
        "area: Kent @ /",
        "area: East Sussex @ /",
        "address: Oak Trust, 1 High Street, Rochester ME1 1AA @ /contact",
        "telephone: 01632 960001 @ /contact",
        "email: info@example.org @ /contact",
        "charity_number: 1122334 @ /",
        "company_number: 01234567 @ /",
        "hiring: yes @ /jobs",
        "open_role: Support Worker @ /jobs",
        "open_role: Speech Therapist @ //jobs.example.net/oak",
    ];
    assert_eq!(found, expected);
}

#[test]
fn nothing_about_individuals_is_put_in() {
    let found = profile(&[
        (
            "/",
            r#"<meta name=description content="We run clubs. We were founded by Zed Quill. Ask for Sarah.">
                 <script type="application/ld+json">{"@type": "Person", "name": "Zed Quill", "email": "info@quill.example"}</script>"#,
        ),
        (
            "/contact",
            "<div><h3>Zed Quill, Director</h3><p>01632 960002</p><p>zed.quill@example.org</p></div><p>Mrs Quill: 07700 900123",
        ),
        ("/services", "<h1>Services</h1><h2>Our team</h2><h3>Zed Quill</h3>"),
    ]);
    assert_eq!(found, ["description: We run clubs. @ /"]);
}

#[test]
fn hiring_is_yes_no_or_unknown() {
    let closed = r#"<h1>Jobs</h1><h2>Play Worker</h2><script type="application/ld+json">
        {"@type": "JobPosting", "title": "Play Worker", "validThrough": "2026-12-01"}</script>"#;
    assert_eq!(profile(&[("/jobs", closed)]), [""; 0]);
    assert_eq!(
        profile(&[("/jobs", "<h1>Jobs</h1><p>We have no current vacancies.")]),
        ["hiring: no @ /jobs"]
    );
    assert_eq!(
        profile(&[("/jobs", &closed.replace("2026", "2027"))]),
        ["hiring: yes @ /jobs", "open_role: Play Worker @ /jobs"]
    );
}

#[test]
fn only_the_listed_kinds_of_page_are_wanted() {
    for (path, text, kind) in [
        ("/p/7", "Who we are", Some(PageKind::About)),
        ("/about/vacancies", "", Some(PageKind::Careers)),
        ("/join-our-team", "Join our team", Some(PageKind::Careers)),
        ("/services/holiday-club", "Holiday club", Some(PageKind::Services)),
        ("/terms-of-service.html", "", Some(PageKind::Legal)),
        ("/about/meet-the-team", "", None),
        ("/about/7", "Our trustees", None),
        ("/news/new-services", "New services", None),
        ("/shop", "Shop", None),
    ] {
        assert_eq!(PageKind::of(&url(path), text), kind, "{path}");
    }
}

/// The values of one field, from one page beside a home page that gives the name.
fn values(field: &str, path: &str, page: &str) -> Vec<String> {
    let found = profile(&[
        ("/", "<title>Kaleido Scope</title><footer>Charity number 1122334</footer>"),
        (path, &format!("<main>{page}</main>")),
    ]);
    let value =
        |line: &String| Some(line.strip_prefix(&format!("{field}: "))?.split(" @ ").next()?.to_owned());
    found.iter().filter_map(value).collect()
}

#[test]
fn people_are_known_without_a_list_of_their_names() {
    for sentence in [
        "Siobhan Okonkwo set up the charity in 2009.",
        "It began when her son was diagnosed with autism.",
        "We began after our daughter left school.",
        "Siobhan started the club.",
        "It is led by Oluwaseun.",
        "We remember Tadhg's laugh.",
        "Thanks go to Pieter van Dijk.",
        "Zainab and Idris teach maths.",
        "Little Zephyr, 7, loves it.",
        "It is run in Siobhan Okonkwo's memory.",
        "Thanks go to J. Okafor.",
        "Support is given by john smith every week.",
        "Sessions are led by siobhan okonkwo.",
        "Please ask for mrs okafor.",
        "We thank mark okafor.",
    ] {
        let page =
            format!("<p>Kaleido Scope runs Lego Therapy in Market Rasen and Milton Keynes. {sentence}");
        assert_eq!(
            values("description", "/about", &page),
            ["Kaleido Scope runs Lego Therapy in Market Rasen and Milton Keynes."],
            "{sentence}"
        );
    }
    for (field, path, page) in [
        ("address", "/contact", "<p>Write to Bronagh Devlin, 3 High Street, Dover CT16 1AA"),
        ("address", "/contact", "<p>Write to Bronagh at 3 High Street, Dover CT16 1AA"),
        ("address", "/contact", "<p>Bronagh Devlin<br>Rose House<br>Dover CT16 1AA"),
        ("address", "/contact", "<h2>Bronagh Devlin</h2><p>3 High Street, Dover CT16 1AA"),
        ("telephone", "/contact", "<p>Call +44 7700 900123"),
        ("telephone", "/contact", "<p>Call Bronagh on 01632 960002"),
        (
            "service",
            "/services",
            "<h2>Music therapy with Ngozi Adeyemi</h2><h2>Yoga with Ngozi</h2><h2>Ngozi Adeyemi</h2>",
        ),
        (
            "open_role",
            "/jobs",
            "<h2>Kwabena Mensah, Support Worker</h2><h2>Kwabena - Tutor</h2><h2>Nkechi Young, Team Leader</h2><h2>KWABENA MENSAH, NURSE</h2>",
        ),
        ("open_role", "/jobs", "<h2>Kwabena Mensah</h2><h3>Support Worker</h3>"),
    ] {
        assert_eq!(values(field, path, page), [""; 0], "{page}");
    }
    assert_eq!(profile(&[("/", "<title>Siobhan Okonkwo | Speech therapist</title>")]), [""; 0]);
}

#[test]
fn an_organisations_own_details_are_not_taken_for_a_persons() {
    let address = "Kaleido Scope, 2 Albert Edward Road, Chipping Sodbury BS37 6AA";
    let page = format!(
        "<p>Call Bronagh Devlin on 07700 900123.<p>Call Kaleido Scope on 01632 960001<p>Write to {address}"
    );
    assert_eq!(values("telephone", "/contact", &page), ["01632 960001"]);
    assert_eq!(values("address", "/contact", &page), [address]);
    let services = ["Team around the family", "Staff training", "Rebound Therapy", "Support with Autism"];
    let page =
        services.map(|name| format!("<h2>{name}</h2>")).concat() + "<h2>Our team</h2><h2>Hope Young</h2>";
    assert_eq!(values("service", "/services", &page), services);
}

#[test]
fn a_denial_counts_only_for_the_posts_that_it_speaks_of() {
    let role = "<h2>Care</h2><h3>Support Worker, Maidstone</h3>";
    for (page, hiring) in [
        (format!("{role}<h2>More</h2><p>We are not recruiting volunteers."), &["yes"][..]),
        (format!("{role}<h2>Teaching</h2><p>There are no vacancies."), &["yes"]),
        (format!("<p>If there are no vacancies that suit you, write to us.{role}"), &["yes"]),
        (format!("<p>There are currently no positions available.{role}"), &["no"]),
        ("<p>We don’t have any openings.".into(), &["no"]),
        ("<ul><li>Specialist training</ul><h2>Benefits</h2><ul><li>Personal mentor</ul>".into(), &[]),
        ("<p>We are recruiting volunteers.".into(), &[]),
    ] {
        assert_eq!(values("hiring", "/jobs", &format!("<meta charset=utf-8>{page}")), hiring, "{page}");
    }
}

#[test]
fn a_designers_credit_is_not_the_organisations_details() {
    let details =
        "4 Mill Lane, Leeds LS1 4AB. Company number 01234567. <a href='mailto:hello@example.net'>Email</a>";
    for credit in [
        format!("<p>Website by Pixel Ltd, {details}"),
        format!("<div><p>Designed by Pixel<p>{details}</div>"),
    ] {
        let page = format!("<footer><p>Charity number 1122334</p>{credit}</footer>");
        assert_eq!(profile(&[("/", &page)]), ["charity_number: 1122334 @ /"], "{credit}");
    }
}

#[test]
fn areas_are_whole_places() {
    let page = "<p>We work in Brighton and Hove, Stoke-on-Trent and Tyne and Wear, across the South East and Ryedale. \
                We help children in Reception, people in Crisis and children in Year Six.";
    assert_eq!(
        values("area", "/about", page),
        ["Brighton and Hove", "Stoke-on-Trent", "Tyne and Wear", "the South East", "Ryedale"]
    );
}

#[test]
fn lower_case_words_are_not_all_taken_for_names() {
    let text =
        "Clubs are run by experienced mentors for children with severe epilepsy, who mark their progress.";
    assert_eq!(values("description", "/about", &format!("<p>{text}")), [text]);
}

fn roles(page: &str) -> Vec<String> {
    values("open_role", "/jobs", &format!("<meta charset=utf-8><h1>Work for us</h1>{page}"))
}

#[test]
fn every_role_under_a_vacancies_heading_is_listed_however_it_is_laid_out() {
    let titles = [
        "Teacher of the Deaf",
        "Minibus Escort",
        "Cook",
        "Waking Night Staff",
        "Midday Meals Supervisor",
        "Volunteer Coordinator",
        "IT Technician",
        "Teaching Assistant (Level 3)",
    ];
    for (opening, item, closing) in [
        ("<ul>", "<li>TITLE</li>", "</ul>"),
        ("<ul>", "<li>TITLE – £24,000 – closes 15 January 2027.</li>", "</ul>"),
        ("<ul>", "<li><a href=/v>TITLE</a><ul><li>Qualified driver<li>Free parking</ul></li>", "</ul>"),
        (
            "",
            "<h3>TITLE</h3><p>Join a friendly group.</p><h4>The ideal teacher</h4>",
            "<h3>How to apply</h3>",
        ),
        ("", "<p><strong>TITLE</strong></p><p><b>Contract:</b> permanent</p><p>Salary: £24,000</p>", ""),
        ("<table><tr><td>Role<td>Base<td>Closing date", "<tr><td>TITLE<td>Dover<td>15/01/2027", "</table>"),
    ] {
        let list = titles.map(|title| item.replace("TITLE", title)).concat();
        let page = format!(
            "<h2>Current vacancies</h2>{opening}{list}{closing}<h2>Benefits</h2><ul><li>Personal mentor</ul>"
        );
        assert_eq!(roles(&page), titles, "{item}");
    }
    let about = "<h2>Leaders</h2><ul><li>Chief Executive</ul><h2>Vacancies</h2><ul><li>Caretaker</ul>";
    assert_eq!(values("open_role", "/about", about), ["Caretaker"]);
}

#[test]
fn what_only_stands_among_vacancies_is_no_role() {
    let page = "<h2>Vacancies</h2><h3>Care</h3><ul><li>Support Worker<li>Volunteer Driver<li>Bronagh Devlin\
                <li><a href=/f.doc>Application form</a></ul><h3>Teaching</h3><p>There are no vacancies.</p>\
                <ul><li>Free parking<li>Friendly colleagues</ul>";
    assert_eq!(roles(page), ["Support Worker"]);
}

/// Today is 2 January 2027.
#[test]
fn a_role_that_has_closed_or_passed_its_date_is_left_out() {
    for (advert, is_open) in [
        ("<p>Closing date: 1 January 2027", false),
        ("<p>Closing date: 2 January 2027", true),
        ("<p>Applications close at noon on Friday 18<sup>th</sup> December.", false),
        ("<p>Apply by 15th Jan", true),
        ("<dl><dt>Deadline<dd>December 4, 2026</dl>", false),
        ("<p>Closes 01/02/27", true),
        ("<p>Closes 02.01.2026", false),
        ("<p>Posted 1 December 2026. Closing date: 2027-02-01", true),
        ("<p>Closing date: to be confirmed. Start date: 1 September 2026", true),
        ("<p>This position has now been filled.", false),
        ("<p>We are no longer accepting applications.", false),
        ("<p>CLOSED", false),
        ("<p>Closing date: 15 Jan 26", false),
        ("<p>Closing date: 15 Jan 27", true),
        ("<p>Closing date: 15 Jan<p>25 hours a week", true),
        ("<p>Closing date: 15 Jan 23:59", true),
        ("<p>Applications due 4 December 2026", false),
        ("<p>Please send your form to jobs@example.org by Friday 4 December 2026.", false),
        ("<p>Apply now to start by 1 December 2026.", true),
        ("<p>Open until the post is filled. The centre is closed on Sundays.", true),
    ] {
        let page = format!("<h2>Vacancies</h2><h3>Nurse</h3>{advert}<h3>Tutor</h3>");
        assert_eq!(roles(&page), if is_open { &["Nurse", "Tutor"][..] } else { &["Tutor"] }, "{advert}");
    }
    for list in [
        "<p>Nurse (closed)<br>Tutor<br>Cook (filled)</p>",
        "<article><p>Closes 1 Dec 2026<h3>Nurse</h3></article><article><p>Closes 1 Feb 2027<h3>Tutor</h3></article>\
         <article><p>Closed<h3>Cook</h3></article>",
        "<div class=job><div>Tutor</div><div>£30 an hour</div></div><div class=job><div>Nurse</div><div>Expired</div></div>",
        "<ul><li>Nurse (closed)<li>Cook – position filled<li><del>Driver</del><li>Tutor</ul>",
        "<table><tr><th>Post<th>Closes<tr><td>Nurse<td>1 Dec 2026<tr><td>Tutor<td>1 Feb 2027</table>",
        "<ul><li>Tutor, closed 1 May 2026<li>Tutor, closes 1 Feb 2027</ul><h2>Expired vacancies</h2><ul><li>Nurse</ul>",
    ] {
        assert_eq!(roles(&format!("<h2>Vacancies</h2>{list}")), ["Tutor"], "{list}");
    }
}

#[test]
fn each_role_is_judged_by_its_own_date_however_it_is_laid_out() {
    let posts = [("Play Worker", "4 December 2026"), ("Tutor", "29 January 2027"), ("Nurse", "1 May 2026")];
    for (opening, advert) in [
        (
            "",
            "<table><tr><td>Post<td>TITLE<tr><td>Reports to<td>Service Manager<tr><td>Closing date<td>DATE</table>",
        ),
        ("", "<dl><dt>Job title<dd>TITLE<dt>Grade<dd>Four<dt>Deadline<dd>DATE</dl>"),
        ("<table><tr><th>Closing date<th>Post", "<tr><td>DATE<td>TITLE"),
        ("", "<p><b>TITLE</b><p>Closing date: DATE<p><a href=/a.pdf>TITLE Job Description</a>"),
        ("", "<p><b>Job title:</b> TITLE<p><b>Salary:</b> £24,000<p><b>Closing date:</b> DATE<hr>"),
        (
            "",
            "<div class=job><div>TITLE</div><span>£24,000</span><span>Closes DATE</span><a href=/j>Read more</a></div>",
        ),
        ("", "<p>We are looking for an experienced TITLE to join our team. Closing date: DATE."),
    ] {
        let list = posts.map(|(title, date)| advert.replace("TITLE", title).replace("DATE", date)).concat();
        assert_eq!(roles(&format!("<h2>Current vacancies</h2>{opening}{list}")), ["Tutor"], "{advert}");
    }
}

#[test]
fn a_date_for_several_roles_closes_those_with_none_of_their_own() {
    for list in [
        "<ul><li>Nurse<li>Cook<li>Tutor, closes 1 Feb 2027</ul><p>The closing date for both other posts is 4 December 2026.",
        "<p>Closing date: 4 December 2026<ul><li>Nurse<li>Cook</ul><h2>Other jobs</h2><ul><li>Tutor</ul>",
        "<h3>Nurse</h3><h3>Cook</h3><p>Both posts close on 4 December 2026.<h2>Other jobs</h2><h3>Tutor</h3>",
    ] {
        assert_eq!(roles(&format!("<h2>Vacancies</h2>{list}")), ["Tutor"], "{list}");
    }
}

#[test]
fn roles_are_found_in_the_plural_beside_an_empty_department_and_under_headings_of_one_level() {
    for (list, expected) in [
        (
            "<ul><li>Support Workers<li>Midday Supervisors</ul>",
            &["Support Workers", "Midday Supervisors"][..],
        ),
        ("<ul><li><a href=/c>Support for carers</a></ul>", &[]),
        (
            "<p><b>Teaching</b><p>There are no vacancies.<p><b>Support staff</b><ul><li>Finance Officer</ul>",
            &["Finance Officer"],
        ),
        (
            "<h2>Tutor</h2><h2>Night Staff</h2><p>£12 per hour<h2>Getting here</h2><p>By bus.",
            &["Tutor", "Night Staff"],
        ),
    ] {
        assert_eq!(roles(&format!("<h2>Current vacancies</h2>{list}")), expected, "{list}");
    }
}
