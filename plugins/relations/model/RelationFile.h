#pragma once

#include "core/base/Json.h"
#include "plugins/relations/model/Relation.h"

#include <filesystem>

namespace latentlens::relations {

/// Relations with the inputs that they speak of: what --save writes and --replay reads.
struct RelationFile
{
    std::string subject; ///< For people. It is never run.
    Signature signature;
    std::vector<Discovery> relations;
};

Json toJson(const RelationFile &file);
/// Throws std::invalid_argument or Json::exception at the first fault.
RelationFile relationsFromJson(const Json &json);
RelationFile readRelations(const std::filesystem::path &path);

/// The names and shapes in a list of inputs, with the same exceptions.
std::vector<Input> inputsFromJson(const Json &list);
/// A message of either exception, without the JSON library's code.
std::string faultOf(const std::exception &exception);
/// Refuses nesting so deep that copying it would overflow the stack.
Json parseJsonText(std::string_view text);

} // namespace latentlens::relations
