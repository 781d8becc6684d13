#pragma once

#include "base/Json.h"
#include "model/Cluster.h"

#include <chrono>

// Small records as JSON. A record's keys are named once, by `recordFields(RecordOf<T> auto&, auto&& field)` in the
// namespace of its type, which calls `field` with each key and its member.
namespace weft {

template <class T, class Record>
concept RecordOf = std::same_as<std::remove_const_t<T>, Record>;

// Members that are unknown, or have no text.
enum class Blanks : std::uint8_t { Written, LeftOut };

template <class T> Json encodeRecord(const T& value, Blanks blanks = Blanks::Written) {
    Json json;
    if constexpr (std::is_enum_v<T>) {
        json = nameOf(value);
    } else if constexpr (std::is_same_v<T, std::chrono::seconds>) {
        json = value.count();
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        json = value;
    } else if constexpr (requires { value.has_value(); }) {
        json = value ? encodeRecord(*value, blanks) : Json();
    } else if constexpr (requires { typename T::mapped_type; }) {
        Json::object_t members;
        for (const auto& [key, entry] : value)
            members.push_back({key, encodeRecord(entry, blanks)}); // the keys differ, so none need be looked up
        json = std::move(members);
    } else if constexpr (requires { value.begin(); }) {
        json = Json::array();
        for (const auto& item : value)
            json.push_back(encodeRecord(item, blanks));
    } else {
        json = Json::object();
        recordFields(value, [&json, blanks](const char* key, const auto& member) {
            Json own = encodeRecord(member, blanks);
            const bool isBlank = own.is_null() || (own.is_string() && own.get_ref<const std::string&>().empty());
            if (blanks == Blanks::Written || !isBlank)
                json[key] = std::move(own);
        });
    }
    return json;
}

// Throws at a value of the wrong kind, which `lastKey` then names. A key that is missing or null keeps its default.
template <class T> void decodeRecord(const nlohmann::json& json, T& value, std::string& lastKey) {
    if constexpr (std::is_enum_v<T>) {
        value = parseEnum<T>(json.get<std::string>()).value();
    } else if constexpr (std::is_same_v<T, std::chrono::seconds>) {
        value = T(json.get<int>());
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
        json.get_to(value);
    } else if constexpr (requires { value.has_value(); }) {
        decodeRecord(json, value.emplace(), lastKey);
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (const auto& [key, entry] : json.get_ref<const nlohmann::json::object_t&>())
            decodeRecord(entry, value[key], lastKey);
    } else if constexpr (requires { value.begin(); }) {
        for (const nlohmann::json& item : json.get_ref<const nlohmann::json::array_t&>())
            decodeRecord(item, value.emplace_back(), lastKey);
    } else {
        const auto& members = json.get_ref<const nlohmann::json::object_t&>();
        recordFields(value, [&members, &lastKey](const char* key, auto& member) {
            lastKey = key;
            if (const auto found = members.find(key); found != members.end() && !found->second.is_null())
                decodeRecord(found->second, member, lastKey);
        });
    }
}

template <class T> T decodedRecord(const nlohmann::json& json) {
    T value{};
    std::string lastKey;
    decodeRecord(json, value, lastKey);
    return value;
}

} // namespace weft
