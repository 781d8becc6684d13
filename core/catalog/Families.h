#pragma once

#include "base/Error.h"
#include "catalog/Chips.h"
#include "catalog/Condition.h"
#include "model/Finding.h"
#include "model/Version.h"

// Machine families: what a node of each must have. docs/hardware.md describes their files.
namespace weft {

// Ports that are never rails. One fits when it meets all that is given.
struct NotRail {
    Role role = Role::Storage;
    std::string why;
    Names at;    // patterns of PCI addresses
    Names cards; // names of card models
    Technology fabric = Technology::Unknown;
    std::optional<double> rateAtMost;
    std::optional<int> functions; // of its card
};

struct RailLayout {
    std::vector<int> counts; // those that a whole node may have, ascending; empty when makers differ
    Names at;                // a pattern of PCI addresses for each card
    Names cards;             // the models of which every live port is a rail
    Names names;             // the devices as the maker lists them, which sites may number otherwise
    std::optional<double> rate;
    int perSocket = 1; // devices that share one cable, each with the PCI function that numbers its socket
    Technology fabric = Technology::Unknown;
    bool isOptional = false; // a node with no cable in any of them is whole
};

struct Service {
    std::string name; // its unit's, without ".service"
    std::string without;
    bool drivesNvSwitches = false;    // so it runs where they are, which may be outside a guest
    bool startedByKubernetes = false; // for each job, so a Kubernetes node is right without it
};

struct HarmfulSetting {
    std::string name;
    std::string pattern;
    std::string effect;
    Severity severity = Severity::Warning;

    // A pattern that is a number stands for every text that NCCL reads as that number.
    bool isMetBy(const std::string& value, Version nccl) const;
};

// A file that has a `job` section, which is in the language of profiles.
struct JobSection {
    std::string file;
    std::string text;
    bool builtIn = false;
};

struct Family {
    std::string id;
    std::string title;
    std::string summary;
    std::string source;
    std::string file;             // empty when it is built in
    Names lineage;                // the ids of those that it extends, the nearest first
    std::vector<Condition> signs; // any one of them recognises it

    std::optional<int> gpus;
    std::optional<int> gpuLinks; // NVLinks or xGMI links of each GPU
    std::optional<int> nvSwitches;
    bool joinsNvlinkFabric = false; // its GPUs register with their NVSwitches
    bool nvlinkSpansNodes = false;
    RailLayout rails;
    std::vector<NotRail> notRails;
    std::vector<Service> services;
    std::vector<HarmfulSetting> never;
    std::vector<JobSection> job; // its ancestors' first
};

// The built-in families and the site's, by id. Pointers to them stay good for as long as the program runs.
const std::vector<Family>& families();
const Family* findFamily(std::string_view id);

// Reads the site's folder, anew each time. Until it is called, or after a mistake, only the built-in ones count.
Result<void> loadSiteFamilies();
// Empty when there is no home folder.
std::string siteFamilyFolder();

// Those whose state a probe should record.
Names watchedServices();

} // namespace weft
