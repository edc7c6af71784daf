#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lightir::explain {

/// Safe as the text of an element and as the value of an attribute, in HTML and in Graphviz's labels alike.
std::string escaped(std::string_view text);

std::vector<std::string_view> lines_of(std::string_view text);

/// The lines of `after`, with those that are new marked as <ins>, and those that are gone put between them as <del>.
std::string marked_changes(std::string_view before, std::string_view after);

/// A document with the style sheet and the script that the views need.
std::string whole_page(std::string_view title, std::string_view body);

}  // namespace lightir::explain
