#include "Driver.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QMenuBar>
#include <QTabBar>
#include <QTest>

#include <set>

namespace weft::ui {
namespace {

std::string describeControl(const QWidget* widget) {
    const QWidget* owner = widget;
    while (owner->objectName().isEmpty() && owner->parentWidget())
        owner = owner->parentWidget();
    return std::string(widget->metaObject()->className()) + " in " + owner->objectName().toStdString();
}

// A field's clear button and a tab bar's arrows are parts of their control.
bool isControl(const QWidget* widget) {
    const QWidget* parent = widget->parentWidget();
    if (!widget->isVisible() || !widget->isEnabled() || widget->inherits("QHeaderView") ||
        parent->inherits("QLineEdit") || parent->inherits("QTabBar") || parent->inherits("QComboBox") ||
        parent->inherits("QAbstractSpinBox") || parent->inherits("QMenuBar"))
        return false;
    return std::ranges::any_of(std::array{"QAbstractButton", "QAbstractItemView", "QAbstractSpinBox", "QComboBox",
                                          "QLineEdit", "QPlainTextEdit", "QTabBar", "QTextEdit"},
                               [widget](const char* type) { return widget->inherits(type); }) ||
           widget->focusPolicy() == Qt::StrongFocus;
}

// What a screen reader says: the widget's own name or text, or that of its label.
bool hasSpokenName(QWidget* widget) {
    const bool isLabelled = std::ranges::any_of(widget->window()->findChildren<QLabel*>(),
                                                [widget](const QLabel* label) { return label->buddy() == widget; });
    const auto* pressable = qobject_cast<QAbstractButton*>(widget);
    return !widget->accessibleName().isEmpty() || isLabelled || (pressable && !pressable->text().isEmpty());
}

std::set<const QWidget*> reachedByTab(QWidget& top) {
    std::set<const QWidget*> reached;
    for (int press = 0; press < 120; ++press) {
        QWidget* focus = top.focusWidget() ? top.focusWidget() : &top;
        QTest::keyClick(focus, Qt::Key_Tab);
        reached.insert(top.focusWidget());
    }
    return reached;
}

void checkControls(QWidget& top, const std::string& where) {
    const auto reached = reachedByTab(top);
    Names nameless;
    Names unreached;
    std::size_t controls = 0;
    for (QWidget* widget : top.findChildren<QWidget*>()) {
        if (widget->window() != &top || !isControl(widget))
            continue;
        ++controls;
        if (!hasSpokenName(widget))
            nameless.push_back(describeControl(widget));
        // Tab goes to one radio button of a group, and the arrows to the others.
        if (!reached.contains(widget) && !widget->inherits("QRadioButton"))
            unreached.push_back(describeControl(widget));
    }
    CAPTURE(where);
    CHECK(controls > 1);
    CHECK_THAT(nameless, Catch::Matchers::Equals(Names()));
    CHECK_THAT(unreached, Catch::Matchers::Equals(Names()));
}

// Two things that answer to one Alt+letter leave the keyboard user guessing.
void checkMnemonics(MainWindow& window, const std::string& where) {
    std::map<QString, QStringList> byKey;
    const auto add = [&byKey](const QString& text) { byKey[QKeySequence::mnemonic(text).toString()].append(text); };
    for (const QAction* menu : window.menuBar()->actions())
        add(menu->text());
    for (const QWidget* widget : window.centralWidget()->findChildren<QWidget*>()) {
        const auto* label = qobject_cast<const QLabel*>(widget);
        if (widget->isVisible() && ((label && label->buddy()) || widget->inherits("QAbstractButton")))
            add(widget->property("text").toString());
    }
    Names shared;
    for (const auto& [key, texts] : byKey)
        if (!key.isEmpty() && texts.size() > 1)
            shared.push_back(texts.join(qs(" / ")).toStdString());
    CAPTURE(where);
    CHECK_THAT(shared, Catch::Matchers::Equals(Names()));
}

void checkScreen(Driver& user, const std::string& where) {
    user.settle();
    checkControls(user.window(), where);
    checkMnemonics(user.window(), where);
    CAPTURE(where);
    CHECK(user.window().minimumSizeHint().width() <= 1366);
    CHECK(user.window().minimumSizeHint().height() <= 700);
}

void checkEveryPage(Driver& user) {
    for (const QString& page : user.window().workspace().pageNames()) {
        user.window().workspace().showPage(page);
        checkScreen(user, page.toStdString());
    }
}

} // namespace

TEST_CASE("on every empty page, each control has a name and Tab reaches it") {
    Driver user;
    checkEveryPage(user);
}

TEST_CASE("on every page, step and tab, each control has a name and Tab reaches it") {
    Driver user("demo:dgx-faults");
    user.session().checkText({qs("job.sh"), "export NCCL_IB_HCA=mlx5_1\n"});
    checkEveryPage(user);
    user.window().workspace().showPage(qs("plan"));
    auto& steps = user.find<QListWidget>("steps");
    for (int step = 0; step < steps.count(); ++step) {
        steps.setCurrentRow(step);
        checkScreen(user, "step " + std::to_string(step));
    }
    user.trigger("whatIf");
    checkScreen(user, "what if");
    user.window().workspace().showPage(qs("node"));
    auto& tabs = user.find<QTabBar>("nodeTabs");
    for (int tab = 0; tab < tabs.count(); ++tab) {
        tabs.setCurrentIndex(tab);
        checkScreen(user, "tab " + std::to_string(tab));
    }
}

TEST_CASE("on every page of a lab, each control has a name and Tab reaches it") {
    Driver user;
    user.session().openLab(qs("dead-rail"));
    user.settle();
    user.click("startLab");
    checkEveryPage(user);
}

TEST_CASE("the focus stays on the page when its button is disabled") {
    Driver user("demo:dgx-roce");
    user.turnTo("plan");
    user.click("nextStep");
    user.click("nextStep");
    user.settle();
    CHECK(user.find("plan").isAncestorOf(user.window().focusWidget()));
}

TEST_CASE("in the dialogs, each control has a name and Tab reaches it") {
    Driver user("demo:dgx-faults");
    for (const char* action : {"connect", "pasteNodes", "comparePeers", "explain"}) {
        user.trigger(action);
        const auto dialogs = user.window().findChildren<QDialog*>();
        const auto shown = std::ranges::find_if(dialogs, &QWidget::isVisible);
        REQUIRE(shown != dialogs.end());
        QApplication::setActiveWindow(*shown);
        checkControls(**shown, action);
        (*shown)->reject();
        user.settle();
    }
}

TEST_CASE("no two menu entries share a shortcut or a letter") {
    Driver user("demo:dgx-faults");
    std::map<QString, std::set<const QAction*>> byKeys;
    for (const QMenu* menu : user.window().workspace().findChildren<QMenu*>())
        for (const QAction* action : menu->actions()) {
            if (!action->shortcut().isEmpty())
                byKeys[action->shortcut().toString()].insert(action);
            if (const QKeySequence letter = QKeySequence::mnemonic(action->text()); !letter.isEmpty())
                byKeys[menu->title() + u' ' + letter.toString()].insert(action);
        }
    Names shared;
    for (const auto& [keys, actions] : byKeys)
        if (actions.size() > 1)
            shared.push_back(keys.toStdString());
    CHECK(byKeys.size() > 20);
    CHECK_THAT(shared, Catch::Matchers::Equals(Names()));
}

} // namespace weft::ui
