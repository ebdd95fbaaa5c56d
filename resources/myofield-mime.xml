<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-myofield">
    <comment>Myofield project</comment>
    <icon name="myofield"/>
    <glob pattern="*.myofield"/>
  </mime-type>
</mime-info>
