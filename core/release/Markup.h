#pragma once

#include <string>
#include <string_view>

namespace latentlens {

/// Safe in the text and in the quoted attributes of HTML and XML. What XML cannot hold becomes U+FFFD.
std::string escapeXml(std::string_view text);

/// As it stands between the quotes of a JSON string.
std::string escapeJson(std::string_view text);

/// Safe inside one line of Markdown, such as a table's cell.
std::string escapeMarkdown(std::string_view text);

} // namespace latentlens
