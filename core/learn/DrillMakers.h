#pragma once

#include "learn/Dice.h"
#include "learn/Drill.h"

namespace weft::learn {

DrillQuestion askGid(Dice& dice);
DrillQuestion askNics(Dice& dice);
DrillQuestion askInterface(Dice& dice);
DrillQuestion askDscp(Dice& dice);
DrillQuestion askNetwork(Dice& dice);
DrillQuestion askUcx(Dice& dice);

} // namespace weft::learn
