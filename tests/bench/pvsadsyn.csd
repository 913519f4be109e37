; Csound's oscillator bank as a pitch shifter. Macros: CHANNELS, RATIO and, for the score, SECONDS.
<CsoundSynthesizer>
<CsInstruments>
nchnls = $CHANNELS
0dbfs = 1

instr 1
  if p4 <= nchnls then
    ainput inch p4
    fspectrum pvsanal ainput, 2048, 256, 2048, 1
    ashifted pvsadsyn fspectrum, 1024, $RATIO
    outch p4, ashifted
  endif
endin
</CsInstruments>
<CsScore>
i 1 0 $SECONDS 1
i 1 0 $SECONDS 2
</CsScore>
</CsoundSynthesizer>
