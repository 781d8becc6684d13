#pragma once

#include "remote/CommandHost.h"

// The way to the nodes, which probing and measuring share.
namespace weft::remote {

Result<void> checkAccess(const NodeAccess& access);
std::string nameOfThisMachine();
// What stands before the cause when logging in there fails.
std::string faultOfLoginNode(const std::string& name);
// Null when `access` names none.
Result<Gateway*> openLoginNode(SshFleet& fleet, const NodeAccess& access);
// The command that runs a script on `host`, with the login node's own keys and configuration.
Names sshFromLoginNode(const std::string& host);

} // namespace weft::remote
