//! schema.org data, as JSON-LD.

use serde_json::Value;

use super::{Closing, Clues, Source, text};
use crate::extract::html::Tree;
use crate::jobs::Rule;

/// How the names of schema.org's kinds of organisation end.
const ORGANISATIONS: &[&str] = &[
    "Organization",
    "Organisation",
    "Business",
    "NGO",
    "Corporation",
    "School",
    "Preschool",
    "College",
    "ChildCare",
    "Clinic",
    "ProfessionalService",
    "GovernmentOffice",
];

/// Adds the page's clues, and returns the names of the people that it describes.
pub fn read(tree: &Tree, clues: &mut Clues) -> Vec<String> {
    let scripts = tree.nodes().filter(|node| node.value().name() == Some("script"));
    let data: Vec<Value> = scripts
        .filter_map(|script| serde_json::from_str(script.first_child()?.value().text()?).ok())
        .collect();
    let mut people = Vec::new();
    let mut has_organisation = false;
    for value in &data {
        visit(value, "", &mut |thing, property| {
            if is_a(thing, &["Person"]) {
                people.extend(name(thing));
            } else if is_a(thing, &["JobPosting"]) {
                let closing = thing["validThrough"].as_str().and_then(Closing::on_date_in);
                clues.add_role(Source::SchemaOrg, &string(&thing["title"]).unwrap_or_default(), "", closing);
            } else if is_a(thing, ORGANISATIONS) {
                // An organisation that is another's funder, member or parent is not the site's own, nor is a second.
                if matches!(property, "" | "@graph" | "publisher" | "mainEntity" | "about" | "provider")
                    && !std::mem::replace(&mut has_organisation, true)
                {
                    organisation(thing, clues);
                }
            } else if is_a(thing, &["Service"])
                || property == "itemOffered"
                || is_a(thing, &["Offer"]) && thing.get("itemOffered").is_none()
            {
                clues.add(Rule::Service, Source::SchemaOrg, &name(thing).unwrap_or_default());
            }
        });
    }
    people
}

/// Calls `found` with each object, and the property that holds it. `serde_json` has bounded the depth.
fn visit(value: &Value, property: &str, found: &mut impl FnMut(&Value, &str)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| visit(item, property, found)),
        Value::Object(properties) => {
            found(value, property);
            properties.iter().for_each(|(property, value)| visit(value, property, found));
        }
        _ => {}
    }
}

fn organisation(thing: &Value, clues: &mut Clues) {
    let mut add =
        |field, value: Option<String>| clues.add(field, Source::SchemaOrg, &value.unwrap_or_default());
    add(Rule::Name, name(thing).or_else(|| string(&thing["legalName"])));
    add(Rule::Description, string(&thing["description"]));
    each(&thing["areaServed"]).for_each(|area| add(Rule::Area, name(area)));
    each(&thing["address"]).for_each(|place| add(Rule::Address, address(place)));
    for contact in
        std::iter::once(thing).chain(each(&thing["contactPoint"]).filter(|point| point.get("name").is_none()))
    {
        add(Rule::Telephone, string(&contact["telephone"]));
        add(
            Rule::Email,
            string(&contact["email"]).map(|email| email.trim_start_matches("mailto:").to_owned()),
        );
    }
    for identifier in each(&thing["identifier"]) {
        let parts = [identifier, &identifier["propertyID"], &identifier["name"], &identifier["value"]];
        text::registrations(
            &parts.into_iter().filter_map(string).collect::<Vec<_>>().join(" "),
            Source::SchemaOrg,
            clues,
        );
    }
}

/// A property may hold one value or a list.
fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter(|value| !value.is_null())
}

fn is_a(thing: &Value, endings: &[&str]) -> bool {
    each(&thing["@type"])
        .filter_map(Value::as_str)
        .any(|kind| endings.iter().any(|ending| kind.ends_with(ending)))
}

/// Content systems leave HTML's entities in their JSON.
fn string(value: &Value) -> Option<String> {
    match each(value).next()? {
        Value::String(text) => Some(htmlize::unescape(text).into_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn name(thing: &Value) -> Option<String> {
    string(thing).or_else(|| string(&thing["name"]))
}

fn address(place: &Value) -> Option<String> {
    let parts = ["streetAddress", "addressLocality", "addressRegion", "postalCode"]
        .iter()
        .filter_map(|part| string(&place[part]));
    string(place).or_else(|| Some(parts.collect::<Vec<_>>().join(", ")))
}
