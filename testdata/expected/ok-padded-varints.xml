<?xml version="1.0" encoding="UTF-8"?>
<recording xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <events>
    <event type="jdk.StackTraceRequest">
      <value name="startTime">2026-01-01T00:00:00.001Z</value>
      <struct name="stackTrace">
        <value name="truncated">false</value>
        <array name="frames" size="2">
          <struct index="0">
            <struct name="method">
              <struct name="type">
                <struct name="classLoader">
                  <struct name="type" xsi:nil="true"/>
                  <value name="name">app</value>
                </struct>
                <value name="name">demo/App</value>
                <struct name="package">
                  <value name="name">demo</value>
                </struct>
                <value name="modifiers">1</value>
                <value name="hidden">false</value>
              </struct>
              <value name="name">work</value>
              <value name="descriptor">()V</value>
              <value name="modifiers">9</value>
              <value name="hidden">false</value>
            </struct>
            <value name="lineNumber">20</value>
            <value name="bytecodeIndex">3</value>
            <value name="type">Interpreted</value>
          </struct>
          <struct index="1">
            <struct name="method">
              <struct name="type">
                <struct name="classLoader">
                  <struct name="type" xsi:nil="true"/>
                  <value name="name">app</value>
                </struct>
                <value name="name">demo/App</value>
                <struct name="package">
                  <value name="name">demo</value>
                </struct>
                <value name="modifiers">1</value>
                <value name="hidden">false</value>
              </struct>
              <value name="name">main</value>
              <value name="descriptor">()V</value>
              <value name="modifiers">9</value>
              <value name="hidden">false</value>
            </struct>
            <value name="lineNumber">10</value>
            <value name="bytecodeIndex">0</value>
            <value name="type">Interpreted</value>
          </struct>
        </array>
      </struct>
      <struct name="eventThread">
        <value name="osName">main</value>
        <value name="osThreadId">4242</value>
        <value name="javaName">main</value>
        <value name="javaThreadId">1</value>
        <struct name="group">
          <struct name="parent" xsi:nil="true"/>
          <value name="name">main</value>
        </struct>
        <value name="virtual">false</value>
      </struct>
      <value name="userData">5</value>
      <value name="failed">false</value>
      <value name="biased">false</value>
    </event>

  </events>
</recording>
