#include "Driver.h"

#include "ui/cluster/TileView.h"
#include "ui/widgets/Parts.h"

#include <QAbstractButton>
#include <QAbstractItemModel>
#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QDir>
#include <QDragEnterEvent>
#include <QDropEvent>
#include <QFileDialog>
#include <QKeySequence>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QTableView>
#include <QTest>
#include <QUrl>

namespace weft::ui {
namespace {

void startApplication() {
    if (QApplication::instance())
        return;
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    static int count = 1;
    static char name[] = "test-ui";
    static char* arguments[] = {name, nullptr};
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    new QApplication(count, arguments);
    QApplication::setOrganizationName(qs("weft"));
    QSettings::setDefaultFormat(QSettings::IniFormat);
}

} // namespace

Driver::Driver(const char* source, Models models) : m_models(models) {
    startApplication();
    qputenv("XDG_CONFIG_HOME", m_folder.path("config").c_str());
    qputenv("XDG_STATE_HOME", m_folder.path("state").c_str());
    qputenv("XDG_DATA_HOME", m_folder.path("data").c_str());
    qputenv("HOME", m_folder.path("home").c_str());
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, qs(m_folder.path("config")));
    applyScheme(qEnvironmentVariable("WEFT_THEME") == u"dark" ? Scheme::Dark : Scheme::Light);
    m_watcher = std::make_unique<QTimer>();
    QObject::connect(m_watcher.get(), &QTimer::timeout, [this] { answerDialog(); });
    m_watcher->start(20);
    start();
    if (source)
        open(source);
}

void Driver::start() {
    m_window = std::make_unique<MainWindow>();
    for (const QTableView* view : m_window->findChildren<QTableView*>())
        if (m_models == Models::Watched)
            new QAbstractItemModelTester(view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                         view->model());
    m_window->resize(1366, 768);
    m_window->show();
    REQUIRE(QTest::qWaitForWindowExposed(m_window.get()));
    QApplication::setActiveWindow(m_window.get());
    settle();
}

void Driver::restart() {
    m_window->close();
    waitUntil([this] { return !m_window->isVisible(); });
    m_window.reset();
    start();
    m_window->reopenLast();
    settle();
}

void Driver::open(const std::string& source) {
    m_window->open(qs(source));
    settle();
}

void Driver::turnTo(const char* page) { trigger((page + std::string("Page")).c_str()); }

void Driver::showRails() {
    find<QTabBar>("clusterViews").setCurrentIndex(1);
    settle();
}

void Driver::clickTile(const std::string& node) {
    auto& tiles = find<TileView>("tiles");
    CAPTURE(node);
    REQUIRE_FALSE(tiles.placeOf(node).isEmpty());
    QTest::mouseClick(tiles.viewport(), Qt::LeftButton, {}, tiles.placeOf(node).center());
    settle();
}

Driver::~Driver() {
    CAPTURE(m_surprises);
    CHECK(m_surprises.empty());
    CHECK(m_replies.empty());
}

void Driver::answerDialog() {
    auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
    if (!qobject_cast<QMessageBox*>(dialog) && !qobject_cast<QFileDialog*>(dialog))
        return;
    if (m_replies.empty()) {
        m_surprises.push_back((dialog->windowTitle() + dialog->property("text").toString()).toStdString());
        return dialog->reject();
    }
    const auto reply = m_replies.front();
    m_replies.pop_front();
    reply(*dialog);
}

void Driver::willChooseFile(const std::string& path) {
    m_replies.emplace_back([path](QDialog& dialog) {
        dynamic_cast<QFileDialog&>(dialog).setOption(QFileDialog::DontConfirmOverwrite);
        dialog.findChild<QLineEdit*>(qs("fileNameEdit"))->setText(qs(path));
        dialog.accept();
    });
}

void Driver::willAnswer(QMessageBox::ButtonRole role) {
    m_replies.emplace_back([role](QDialog& dialog) {
        const auto& box = dynamic_cast<QMessageBox&>(dialog);
        for (QAbstractButton* reply : box.buttons())
            if (box.buttonRole(reply) == role)
                reply->click();
    });
}

void Driver::waitUntil(const std::function<bool()>& condition) {
    constexpr int patienceMs = 90'000;
    if (!QTest::qWaitFor(condition, patienceMs))
        throw std::runtime_error("gave up waiting; the banner says: " +
                                 (shows("bannerText") ? words("bannerText") : ""));
}

void Driver::settle() {
    QApplication::processEvents();
    waitUntil([this] { return isSettled(*m_window); });
    QApplication::processEvents();
    if (!QApplication::activeModalWidget() && !QApplication::activeWindow())
        QApplication::setActiveWindow(m_window.get()); // there is no window manager to do it
}

QWidget* Driver::visible(const char* name) const {
    const QWidget* modal = QApplication::activeModalWidget();
    for (QWidget* widget : (modal ? modal : m_window.get())->findChildren<QWidget*>(qs(name)))
        if (widget->isVisible())
            return widget;
    return nullptr;
}

QWidget& Driver::findVisible(const char* name) {
    waitUntil([&] { return shows(name) || isSettled(*m_window); });
    QApplication::processEvents();
    if (!shows(name))
        throw std::runtime_error(std::string("nothing on screen is called ") + name);
    return *visible(name);
}

std::string Driver::words(const char* label) { return find<Label>(label).words().toStdString(); }

Names Driver::rows(const char* table) {
    const QAbstractItemModel& model = *find<QTableView>(table).model();
    Names found;
    for (int row = 0; row < model.rowCount(); ++row) {
        Names cells{model.index(row, 0).data(Qt::AccessibleDescriptionRole).toString().toStdString()};
        for (int column = 0; column < model.columnCount(); ++column)
            cells.push_back(model.index(row, column).data().toString().toStdString());
        found.push_back(join(cells, " | "));
    }
    return found;
}

void Driver::click(const char* name) {
    QWidget& widget = find(name);
    CAPTURE(name);
    REQUIRE(widget.isEnabled());
    QTest::mouseClick(&widget, Qt::LeftButton, {}, {6, widget.height() / 2});
}

void Driver::clickCell(const char* table, int row, int column) {
    auto& view = find<QAbstractItemView>(table);
    const QModelIndex index = view.model()->index(row, column);
    view.scrollTo(index);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
    settle();
}

void Driver::type(const char* name, const QString& text) {
    QWidget& field = find(name);
    field.setFocus();
    QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&field, Qt::Key_Delete);
    for (const QChar letter : text) {
        if (letter == u'\n')
            QTest::keyClick(&field, Qt::Key_Return);
        else
            QTest::keyClick(&field, letter.toLatin1());
    }
}

void Driver::choose(const char* comboBox, const QString& text) {
    auto& box = find<QComboBox>(comboBox);
    CAPTURE(comboBox, text.toStdString());
    REQUIRE(box.findText(text) >= 0);
    box.setCurrentIndex(box.findText(text));
    Q_EMIT box.activated(box.currentIndex());
    settle();
}

void Driver::press(const QKeySequence& keys) {
    QTest::keySequence(m_window->focusWidget() ? m_window->focusWidget() : m_window.get(), keys);
    settle();
}

void Driver::trigger(const char* action) {
    auto* found = m_window->workspace().findChild<QAction*>(qs(action));
    CAPTURE(action);
    REQUIRE((found && found->isEnabled()));
    found->trigger();
    settle();
}

void Driver::drop(const Names& paths) {
    QList<QUrl> urls;
    for (const std::string& path : paths)
        urls.append(QUrl::fromLocalFile(qs(path)));
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release({}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(m_window.get(), &enter);
    QApplication::sendEvent(m_window.get(), &release);
    settle();
}

void Driver::photograph(const char* name) {
    const QString pictures = qEnvironmentVariable("WEFT_PICTURES");
    if (pictures.isEmpty())
        return;
    QApplication::processEvents();
    QWidget* top = m_window.get();
    for (QDialog* dialog : m_window->findChildren<QDialog*>())
        top = dialog->isVisible() ? dialog : top;
    top->grab().save(QDir(pictures).filePath(qs(name) + qs(".png")));
}

} // namespace weft::ui
