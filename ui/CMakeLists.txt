find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg)
# The window spends its time in Qt and in core, so it is built for a short compile.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

myofield_library(ui LINK myofield_core myofield_timings Qt6::Widgets Qt6::Charts Qt6::Svg)
set_target_properties(myofield_ui PROPERTIES AUTOMOC ON AUTORCC ON)
target_compile_definitions(myofield_ui PUBLIC QT_NO_KEYWORDS)
target_precompile_headers(myofield_ui PRIVATE
  <QAction> <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDir> <QDoubleSpinBox>
  <QFormLayout> <QLabel> <QMouseEvent> <QPainter> <QPainterPath> <QPushButton> <QTimer>
  <QToolButton> <any> <condition_variable> <nlohmann/json.hpp> <span>)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${resources} ${resources}/icons/*.svg ${resources}/*.qss)
file(RELATIVE_PATH way ${CMAKE_CURRENT_BINARY_DIR} ${resources})
list(TRANSFORM files REPLACE "(.+)" "<file alias=\"\\1\">${way}/\\1</file>")
list(APPEND files "<file alias=\"licences.md\">${way}/../docs/licences.md</file>")
list(JOIN files "\n" files)
file(CONFIGURE OUTPUT window.qrc CONTENT "<RCC><qresource>\n${files}\n</qresource></RCC>\n")
target_sources(myofield_ui PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/window.qrc)
