#pragma once

#include "collect/Discovery.h"
#include "ui/session/Worker.h"

#include <QWidget>

class QBoxLayout;

namespace weft::ui {

// The first few things that the user's own files offer, as buttons. It takes no room while there are none.
class FoundLine : public QWidget {
public:
    // `take` gets null for "more".
    explicit FoundLine(std::function<void(const Offer*)> take);

    void lookAgain();

private:
    void present(const std::vector<Offer>& offers);

    std::function<void(const Offer*)> m_take;
    QBoxLayout* m_buttons;
    Worker m_reader{this};
};

} // namespace weft::ui
